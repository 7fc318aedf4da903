-- Views for BI tools. Their names and columns are public, and docs/register.md lists them.
-- Each reads through a function, so it survives a rebuild's swap of the tables, and shows the rows of the
-- cortex that the session's login was made for.

CREATE SCHEMA IF NOT EXISTS reports;
CREATE TABLE IF NOT EXISTS reports._logins (login name PRIMARY KEY, cortex text NOT NULL UNIQUE);

CREATE OR REPLACE FUNCTION reports._cortex() RETURNS text
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'SELECT cortex FROM reports._logins WHERE login = session_user';

CREATE OR REPLACE FUNCTION reports._beliefs() RETURNS TABLE (
    entity text, subject text, predicate text, type text, status text, value text, number numeric,
    currency text, day date, negated boolean, unconfirmed boolean, valid_from timestamptz,
    valid_to timestamptz, claims text[])
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
SELECT entity, c.name, coalesce(p.name, (SELECT content ->> 'predicate' FROM aura.claims WHERE id = claims[1])),
       coalesce(p.type, 'text'), CASE WHEN disputed THEN 'disputed' ELSE 'held' END,
       CASE WHEN unit <> '' THEN number || ' ' || unit ELSE value::jsonb #>> '{}' END,
       CASE WHEN unit <> '' OR p.type = 'number' THEN number END, nullif(unit, ''),
       CASE WHEN p.type = 'date' THEN to_date(lpad(number::text, 8, '0'), 'YYYYMMDD') END,
       negated, unconfirmed, valid_from, nullif(valid_to, '9999-12-30 00:00Z'), claims
FROM aura.cells c LEFT JOIN (
    SELECT DISTINCT ON (id) id, name, type FROM aura.predicates WHERE cortex = reports._cortex()
    ORDER BY id, position DESC) p ON p.id = c.predicate
WHERE c.cortex = (SELECT reports._cortex())
-- A payment that is tied to a contract is shown there alone, so that a sum counts it once.
AND NOT EXISTS (SELECT FROM aura.payments paid JOIN aura.claims tie ON tie.id = paid.tie
                WHERE paid.claim = c.claims[1] AND tie.retracted IS NULL AND tie.content IS NOT NULL)
$$;

CREATE OR REPLACE FUNCTION reports._claims() RETURNS TABLE (
    id text, subject text, predicate text, value text, mode text, negated boolean, origin text,
    valid_from timestamptz, valid_to timestamptz, stated_at timestamptz, recorded_at timestamptz,
    retracted boolean, unconfirmed boolean, quote text, file text)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
SELECT c.id, content #>> '{subject,name}', content ->> 'predicate',
       coalesce((content #>> '{value,amount}') || ' ' || (content #>> '{value,currency}'), content ->> 'value'),
       mode, negated, content ->> 'origin', valid_from, nullif(valid_to, '9999-12-30 00:00Z'), stated_at,
       recorded_at, retracted IS NOT NULL, provisional AND confirmed IS NULL,
       substr(s.text, span_start + 1, span_end - span_start), s.location ->> 'name'
FROM aura.claims c JOIN aura.commits USING (cortex, position) LEFT JOIN aura.signals s ON s.id = c.signal
WHERE c.cortex = (SELECT reports._cortex()) AND content IS NOT NULL
$$;

CREATE OR REPLACE VIEW reports.timeline AS SELECT * FROM reports._beliefs();
CREATE OR REPLACE VIEW reports.beliefs AS SELECT * FROM reports._beliefs()
WHERE valid_from <= now() AND coalesce(now() < valid_to, true);
CREATE OR REPLACE VIEW reports.claims AS SELECT * FROM reports._claims();
