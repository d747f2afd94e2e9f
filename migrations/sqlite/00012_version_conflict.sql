-- SQLite has no stored functions, so the service registers perkwallet_raise_version_conflict with the driver.
-- This file keeps the schema versions of both databases equal.
SELECT 1;
