extends:
  - recommended-strict
rules:
  # The document describes an API that its owner hosts, and is not licensed apart from the code.
  info-license: off
  info-license-strict: off
  # …/resources/equipped/{resource_type} and …/resources/{entitlement_id}/equip share no method, which this rule ignores.
  no-ambiguous-paths: warn
