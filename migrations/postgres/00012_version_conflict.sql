-- An upsert of a versioned row calls this if the stored version is not the one that the writer read.
-- It reads no table, so every role may execute it.
CREATE FUNCTION perkwallet_raise_version_conflict(table_name text, stored_version bigint, expected_version bigint)
RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'version conflict in %: stored version is %, expected %', table_name, stored_version, expected_version
        USING ERRCODE = 'integrity_constraint_violation';
END
$$;
