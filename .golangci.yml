version: "2"

run:
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - gosec
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - usestdlibvars
  settings:
    # Imports point inward: adapters, application, ports, domain. No adapter imports another.
    depguard:
      rules:
        domain:
          list-mode: strict
          files: ["**/domain/**", "!$test"]
          allow:
            - bytes$
            - cmp$
            - crypto/sha256$
            - encoding/binary$
            - encoding/json/jsontext$
            - encoding/json/v2$
            - errors$
            - fmt$
            - hash/crc32$
            - io$
            - math/big$
            - net/url$
            - reflect$
            - regexp$
            - slices$
            - strconv$
            - strings$
            - time$
            - time/tzdata$
            - unicode$
            - unicode/utf8$
            - uuid$
            - golang.org/x/text/language$
            - perkwallet/domain
        ports:
          list-mode: strict
          files: ["**/ports/*.go", "!$test"]
          allow: [$gostd, perkwallet/domain, perkwallet/ports]
        application:
          list-mode: strict
          files: ["**/application/**", "!$test", "!**/applicationtest/**", "!**/pipelinetest/**"]
          allow:
            - $gostd
            - github.com/cenkalti/backoff/v5
            - github.com/maypok86/otter/v2
            - golang.org/x/sync
            - perkwallet/application
            - perkwallet/domain
            - perkwallet/ports
        application-does-no-io:
          files: ["**/application/**", "**/ports/*.go", "!$test"]
          deny:
            - { pkg: database/sql, desc: stores are behind ports }
            - { pkg: net/http, desc: transports are adapters }
        # Each row of application/ imports only the rows above it, and not its own.
        application-row-1:
          list-mode: lax
          files: ["**/application/pipeline/*.go", "!$test"]
          deny: [{ pkg: perkwallet/application, desc: a row imports only the rows above it }]
        application-row-2:
          list-mode: lax
          files: ["**/application/outbox/*.go", "**/application/auditlog/*.go", "**/application/scheduler/*.go", "!$test"]
          allow:
            - perkwallet/application/pipeline$
          deny: [{ pkg: perkwallet/application, desc: a row imports only the rows above it }]
        application-row-3:
          list-mode: lax
          files: ["**/application/tenant/*.go", "**/application/catalog/*.go", "**/application/wallet/*.go", "!$test"]
          allow:
            - perkwallet/application/pipeline$
            - perkwallet/application/outbox$
            - perkwallet/application/auditlog$
            - perkwallet/application/scheduler$
          deny: [{ pkg: perkwallet/application, desc: a row imports only the rows above it }]
        application-row-4:
          list-mode: lax
          files: ["**/application/inventory/*.go", "**/application/rebates/*.go", "!$test"]
          allow:
            - perkwallet/application/pipeline$
            - perkwallet/application/outbox$
            - perkwallet/application/auditlog$
            - perkwallet/application/scheduler$
            - perkwallet/application/tenant$
            - perkwallet/application/catalog$
            - perkwallet/application/wallet$
          deny: [{ pkg: perkwallet/application, desc: a row imports only the rows above it }]
        application-row-5:
          list-mode: lax
          files: ["**/application/membership/*.go", "!$test"]
          allow:
            - perkwallet/application/pipeline$
            - perkwallet/application/outbox$
            - perkwallet/application/auditlog$
            - perkwallet/application/scheduler$
            - perkwallet/application/tenant$
            - perkwallet/application/catalog$
            - perkwallet/application/wallet$
            - perkwallet/application/inventory$
            - perkwallet/application/rebates$
          deny: [{ pkg: perkwallet/application, desc: a row imports only the rows above it }]
        application-row-6:
          list-mode: lax
          files: ["**/application/metering/*.go", "**/application/fulfillment/*.go", "!$test"]
          allow:
            - perkwallet/application/pipeline$
            - perkwallet/application/outbox$
            - perkwallet/application/auditlog$
            - perkwallet/application/scheduler$
            - perkwallet/application/tenant$
            - perkwallet/application/catalog$
            - perkwallet/application/wallet$
            - perkwallet/application/inventory$
            - perkwallet/application/rebates$
            - perkwallet/application/membership$
          deny: [{ pkg: perkwallet/application, desc: a row imports only the rows above it }]
        application-row-7:
          list-mode: lax
          files: ["**/application/conversation/*.go", "**/application/rooms/*.go", "**/application/users/*.go", "!$test"]
          allow:
            - perkwallet/application/pipeline$
            - perkwallet/application/outbox$
            - perkwallet/application/auditlog$
            - perkwallet/application/scheduler$
            - perkwallet/application/tenant$
            - perkwallet/application/catalog$
            - perkwallet/application/wallet$
            - perkwallet/application/inventory$
            - perkwallet/application/rebates$
            - perkwallet/application/membership$
            - perkwallet/application/metering$
            - perkwallet/application/fulfillment$
          deny: [{ pkg: perkwallet/application, desc: a row imports only the rows above it }]
        application-row-8:
          list-mode: lax
          files: ["**/application/importer/*.go", "**/application/delivery/*.go", "**/application/notifications/*.go", "**/application/reporting/*.go", "!$test"]
          allow:
            - perkwallet/application/pipeline$
            - perkwallet/application/outbox$
            - perkwallet/application/auditlog$
            - perkwallet/application/scheduler$
            - perkwallet/application/tenant$
            - perkwallet/application/catalog$
            - perkwallet/application/wallet$
            - perkwallet/application/inventory$
            - perkwallet/application/rebates$
            - perkwallet/application/membership$
            - perkwallet/application/metering$
            - perkwallet/application/fulfillment$
            - perkwallet/application/conversation$
            - perkwallet/application/rooms$
            - perkwallet/application/users$
          deny: [{ pkg: perkwallet/application, desc: a row imports only the rows above it }]
        wallet:
          files: ["**/application/wallet/*.go", "!$test"]
          deny:
            - { pkg: perkwallet/domain/chat, desc: the wallet takes opaque references }
        pipeline:
          files: ["**/application/pipeline/*.go", "!$test"]
          deny:
            - { pkg: perkwallet/domain/, desc: the pipeline knows no subject }
        adapters:
          files: ["**/adapters/**", "!$test"]
          deny:
            - { pkg: perkwallet/adapters, desc: no adapter imports another }
            - { pkg: perkwallet/bootstrap, desc: imports point inward }
    forbidigo:
      forbid:
        - { pattern: '^time\.(Now|Since|Until)$', msg: the domain reads no clock }
        - { pattern: '^uuid\.New(V4|V7)?$', msg: the domain is handed its ids }
    revive:
      rules:
        - name: context-as-argument
        - name: error-return
        - name: error-strings
        - name: exported
          arguments: [disableChecksOnMethods, disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unused-parameter
        - name: var-naming
  exclusions:
    generated: strict
    rules:
      - { linters: [forbidigo], path-except: ^domain/ }
      - { linters: [forbidigo], path: _test\.go$ }
      # Tests and benchmarks run programs, read files, seed generators and hold made-up secrets on purpose.
      - { linters: [gosec], path: (_test\.go$|^e2e/|^bench/|^ports/porttest/) }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [perkwallet]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
