-- The projections. All of this is derived from the log: when the version in schema.py rises, the
-- projector replays the log into the new tables. Positions in `opened`, `closed`, `retracted` and the like
-- are what let a read see any past state. `sources` names the signals whose erasure clears a row.

CREATE TABLE checkpoints (
    partition int PRIMARY KEY,
    position bigint NOT NULL,
    floor bigint NOT NULL,  -- the log's head when the tables were made; reads wait for it
    stopped text,
    moved_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE commits (
    position bigint,
    cortex text,
    shift bigint NOT NULL,  -- the position less the sequence in the stream; 0 unless the cortex has moved
    id text NOT NULL,
    topic text NOT NULL,
    recorded_at timestamptz NOT NULL,
    chain text NOT NULL,
    PRIMARY KEY (cortex, position)
);
CREATE INDEX ON commits (id);
CREATE INDEX ON commits (cortex, recorded_at);
CREATE INDEX ON commits (topic, cortex, position);

CREATE TABLE quarantine (position bigint PRIMARY KEY, subject text NOT NULL, cause text NOT NULL);

CREATE TABLE journal (
    position bigint,
    ordinal int,
    partition int,  -- none for a commit that another installation has published
    shift bigint NOT NULL,
    cortex text,
    recorded_at timestamptz NOT NULL,
    name text NOT NULL,
    items jsonb NOT NULL,
    PRIMARY KEY (cortex, position, ordinal)
);
CREATE INDEX ON journal (partition, (position - shift));

CREATE TABLE remarks (
    about text NOT NULL,
    cortex text NOT NULL,
    position bigint NOT NULL,
    event text NOT NULL,
    by text NOT NULL,
    reason text,
    details jsonb NOT NULL,
    sources text[] NOT NULL
);
CREATE INDEX ON remarks (about, position);
CREATE INDEX ON remarks (cortex, event, position);
CREATE INDEX ON remarks USING gin (sources);

-- The charter.

CREATE TABLE cortexes (cortex text, position bigint, settings jsonb NOT NULL, PRIMARY KEY (cortex, position));
CREATE INDEX ON cortexes (cortex) WHERE (settings ->> 'daily_reflections')::int > 0;

CREATE TABLE predicates (
    id text,
    position bigint,
    cortex text NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    cardinality text NOT NULL,
    type text NOT NULL,
    protected boolean NOT NULL,
    kind text,
    PRIMARY KEY (id, position)
);
CREATE INDEX ON predicates (cortex);

CREATE TABLE operations (cortex text, id text, position bigint, operation jsonb NOT NULL, PRIMARY KEY (cortex, id, position));

CREATE TABLE policies (cortex text, position bigint, cedar text NOT NULL, PRIMARY KEY (cortex, position));

CREATE TABLE pauses (cortex text PRIMARY KEY);

-- Signals.

CREATE TABLE signals (
    id text PRIMARY KEY,
    cortex text NOT NULL,
    position bigint NOT NULL,
    digest text NOT NULL,
    sent_by text NOT NULL,
    received_at timestamptz NOT NULL,
    occurred_at timestamptz NOT NULL,
    length int NOT NULL,
    echo boolean NOT NULL,
    kind text,
    importance float8,
    thread_id text,
    action text,
    name text,
    origin text,
    text text,
    thread text,
    speaker text,
    metadata jsonb,
    file text,
    location jsonb,
    trace text
);
CREATE INDEX ON signals (file) WHERE file IS NOT NULL;
CREATE INDEX ON signals (cortex, position);
CREATE INDEX ON signals (thread_id, position) WHERE thread_id IS NOT NULL;

CREATE TABLE content_keys (signal text NOT NULL, position bigint NOT NULL, keys text[] NOT NULL);
CREATE INDEX ON content_keys (signal);

CREATE TABLE erasures (signal text PRIMARY KEY, position bigint NOT NULL);

CREATE TABLE rejections (
    id text NOT NULL,
    cortex text NOT NULL,
    position bigint NOT NULL,
    cause text NOT NULL,
    detail text,
    body text,
    sources text[] NOT NULL
);
CREATE INDEX ON rejections (cortex, position);
CREATE UNIQUE INDEX ON rejections (id) WHERE id LIKE 'rej%';
CREATE INDEX ON rejections USING gin (sources);

-- Files.

CREATE TABLE files (
    id text PRIMARY KEY,
    cortex text NOT NULL,
    position bigint NOT NULL,
    size bigint NOT NULL,
    sent_by text NOT NULL,
    parts text[] NOT NULL,
    name text,
    sha256 text,
    key text,
    sources text[] NOT NULL
);
CREATE INDEX ON files (cortex, position);
CREATE INDEX ON files USING gin (sources);

CREATE TABLE repeats (signal text, file text, PRIMARY KEY (signal, file));
CREATE INDEX ON repeats (file);

CREATE TABLE file_reads (way text PRIMARY KEY, items int NOT NULL, file text);
CREATE INDEX ON file_reads (file);

-- One row for each time that a file was read.
CREATE TABLE imports (
    file text NOT NULL,
    cortex text NOT NULL,
    position bigint NOT NULL,
    series text NOT NULL,
    name text,
    address text,
    ended bigint,
    undone bigint,
    counts jsonb,
    outcome jsonb,
    sources text[] NOT NULL,
    PRIMARY KEY (file, position)
);
CREATE INDEX ON imports (series, position);
CREATE INDEX ON imports (cortex, name);
CREATE INDEX ON imports USING gin (sources);

CREATE TABLE undone_signals (signal text PRIMARY KEY, position bigint NOT NULL);

CREATE TABLE mappings (
    file text NOT NULL,
    cortex text NOT NULL,
    position bigint NOT NULL,
    columns text NOT NULL,
    undone boolean NOT NULL DEFAULT false,
    mapping jsonb,
    sources text[] NOT NULL
);
CREATE INDEX ON mappings (cortex, columns);
CREATE INDEX ON mappings USING gin (sources);

CREATE TABLE exports (
    id text NOT NULL,
    cortex text NOT NULL,
    position bigint NOT NULL,
    at timestamptz NOT NULL,
    "table" text NOT NULL,
    columns text NOT NULL,
    series text NOT NULL,
    origin text NOT NULL,
    part text NOT NULL,
    file_name text NOT NULL,
    path text NOT NULL
);
CREATE INDEX ON exports (cortex);

-- Search. Each cortex numbers its passages, and its claims, from 0 in the order of the log.

CREATE TABLE shelves (
    cortex text PRIMARY KEY,
    passages int NOT NULL DEFAULT 0,
    claims int NOT NULL DEFAULT 0,
    erased bigint NOT NULL DEFAULT 0  -- the last erasure
) WITH (fillfactor = 20);

CREATE TABLE passages (
    signal text NOT NULL,
    cortex text NOT NULL,
    position bigint NOT NULL,
    number int NOT NULL,
    start int NOT NULL,
    run text NOT NULL,  -- what its neighbours are in: its thread, or else its signal
    said_at timestamptz NOT NULL,
    size int NOT NULL,  -- in terms
    latin boolean NOT NULL,
    speaker text NOT NULL,
    text text NOT NULL,
    PRIMARY KEY (signal, start)
);
CREATE INDEX ON passages (cortex, number);

CREATE TABLE postings (term bigint, block int, numbers bytea STORAGE MAIN NOT NULL, PRIMARY KEY (term, block))
WITH (fillfactor = 80, toast_tuple_target = 8160);

CREATE TABLE spaces (
    cortex text PRIMARY KEY,
    embedder text NOT NULL,
    space bigint NOT NULL UNIQUE,
    embedded int NOT NULL DEFAULT 0,  -- each passage below this number has its row in vectors
    indexed boolean NOT NULL DEFAULT false
);

CREATE TABLE vectors (
    signal text,
    start int,
    space bigint NOT NULL,
    number int NOT NULL,
    embedding halfvec STORAGE MAIN,  -- none where the embedder refused the text
    PRIMARY KEY (signal, start, space),
    FOREIGN KEY (signal, start) REFERENCES passages ON DELETE CASCADE
);
CREATE INDEX ON vectors (space, number);

CREATE TABLE marks (
    cortex text NOT NULL,
    position bigint NOT NULL,
    hit text NOT NULL,
    useful boolean NOT NULL,
    query text,
    sources text[] NOT NULL
);
CREATE INDEX ON marks (cortex, position);
CREATE INDEX ON marks USING gin (sources);

CREATE TABLE weights (cortex text, position bigint, weights jsonb NOT NULL, PRIMARY KEY (cortex, position));

-- Entities. An entity is not stored: it is the group of mentions that are one, as of a position.

CREATE TABLE mentions (
    id text PRIMARY KEY,
    cortex text NOT NULL,
    position bigint NOT NULL,
    name_hash text NOT NULL,
    id_hashes jsonb NOT NULL,
    name text,
    ids jsonb,
    catchword text,
    likeness text,
    block text
);
CREATE INDEX ON mentions (catchword, cortex, position DESC, id);  -- in the order read, so that no other index wins
CREATE INDEX ON mentions (block, cortex, likeness, id);
CREATE INDEX ON mentions (cortex, position, id);

-- Each mention, with the few earlier ones whose names are most like its own.
CREATE TABLE look_alikes (
    mention text,
    earlier text,
    cortex text NOT NULL,
    position bigint NOT NULL,
    similarity real NOT NULL,
    PRIMARY KEY (mention, earlier)
);
CREATE INDEX ON look_alikes (cortex, similarity DESC, mention, earlier);

-- A handle is the hash of a name or of an outside id, or the id of a merge.
CREATE TABLE handles (handle text NOT NULL, mention text NOT NULL, position bigint NOT NULL);
CREATE INDEX ON handles (handle);
CREATE INDEX ON handles (mention);

CREATE TABLE merges (id text PRIMARY KEY, cortex text NOT NULL, position bigint NOT NULL, mentions text[] NOT NULL, undone bigint,
    family text,  -- where the fold made it, as a link between two spellings
    lapsed boolean NOT NULL DEFAULT false  -- undone by the fold, and not by a person
);
CREATE INDEX ON merges (family) WHERE family IS NOT NULL;

CREATE TABLE link_keys (family text, mention text, position bigint NOT NULL, key jsonb NOT NULL, PRIMARY KEY (family, mention));

CREATE TABLE doubtful_links (cortex text, first text, second text, position bigint NOT NULL, PRIMARY KEY (cortex, first, second));

-- Claims. A slot is one mention, predicate and mode.

CREATE TABLE slots (
    slot bigint PRIMARY KEY,
    mention text NOT NULL,
    predicate text NOT NULL,
    mode text NOT NULL,
    position bigint NOT NULL,
    origin text NOT NULL,
    undated boolean NOT NULL,
    denied boolean NOT NULL,
    mixed boolean NOT NULL,  -- has several origins, or one that said two things at once
    watched boolean NOT NULL DEFAULT false  -- something rests on one of its claims, or one is a reading or confirmed
);
CREATE INDEX ON slots (mention);
CREATE INDEX ON slots (predicate);

CREATE TABLE claims (
    id text PRIMARY KEY,
    cortex text NOT NULL,
    position bigint NOT NULL,
    ordinal int NOT NULL,
    number int NOT NULL,
    slot bigint NOT NULL,
    signal text,
    tick text,
    span_start int,
    span_end int,
    more_spans jsonb,
    provisional boolean NOT NULL,
    revises text,
    confirmed bigint,
    confirmed_by text,
    withdrawn boolean,  -- retracted by a later reading, and not by a person
    object text,
    origin_hash text NOT NULL,
    value_hash text NOT NULL,
    readings jsonb NOT NULL,
    stated_at timestamptz NOT NULL,
    valid_from timestamptz NOT NULL,
    valid_to timestamptz NOT NULL,
    from_precision text NOT NULL,
    to_precision text NOT NULL,
    undated boolean NOT NULL,
    negated boolean NOT NULL,
    mode text NOT NULL,
    supersedes text[],
    premises text[],
    sources text[],  -- only where they are more than its own signal
    retracted bigint,
    was_retracted int8multirange,  -- the positions of retractions that were undone
    erased bigint,
    content jsonb
);
CREATE INDEX ON claims USING gist (slot, tstzrange(valid_from, valid_to), stated_at);
-- `+ 0` keeps a lookup by start away from the index above, and the reverse, whatever the statistics.
CREATE INDEX ON claims (valid_from, (slot + 0));
CREATE INDEX ON claims (slot) WHERE undated OR valid_to = '9999-12-30 00:00Z';
CREATE INDEX ON claims (slot) WHERE retracted IS NOT NULL;
CREATE INDEX ON claims (signal);
CREATE INDEX ON claims (cortex, signal) WHERE provisional;
-- A lookup by anything else says `position + 0`: a plan made for a small table may read all of this index.
CREATE INDEX ON claims (cortex, position, ordinal);
CREATE INDEX ON claims (object, number) WHERE object IS NOT NULL;
CREATE INDEX ON claims USING gin (sources) WHERE sources IS NOT NULL;
CREATE INDEX ON claims (cortex, number);

CREATE TABLE decisions (
    slot bigint NOT NULL,  -- the loser's
    winner text NOT NULL,
    loser text NOT NULL,
    position bigint NOT NULL,
    made_by text NOT NULL  -- person, correction, origin or model
);
CREATE INDEX ON decisions (slot);
CREATE INDEX ON decisions (loser);
CREATE INDEX ON decisions (winner);

-- A contradiction is its disputes: stretches of valid time in which the same claims disagree.
CREATE TABLE disputes (
    contradiction text NOT NULL,
    cortex text NOT NULL,
    slot bigint,  -- of one of the claims; none where the contradiction was reported
    fingerprint text NOT NULL,
    claims text[] NOT NULL,
    valid_from timestamptz NOT NULL,
    valid_to timestamptz NOT NULL,
    opened bigint NOT NULL,
    closed bigint
);
CREATE INDEX ON disputes (contradiction);
CREATE INDEX ON disputes (fingerprint);
CREATE INDEX ON disputes (cortex, opened);
CREATE INDEX ON disputes (cortex, closed);
CREATE INDEX ON disputes USING gist (slot, tstzrange(valid_from, valid_to)) WHERE closed IS NULL;
CREATE INDEX ON disputes USING gin (claims);

CREATE TABLE links (
    dependent text NOT NULL,
    relation text NOT NULL,  -- rests_on, settled_by, replaces, proposed_in, read or outcome_of
    premise text NOT NULL,
    position bigint NOT NULL,
    slot bigint,  -- the premise's, where it is a claim
    PRIMARY KEY (dependent, relation, premise)
);
CREATE INDEX ON links (premise);
CREATE INDEX ON links (slot) WHERE slot IS NOT NULL;

-- The register: each value of each belief, for each stretch of valid time, as known now.

CREATE TABLE cells (
    cortex text NOT NULL,
    entity text NOT NULL,
    predicate text NOT NULL,
    valid_from timestamptz NOT NULL,
    valid_to timestamptz NOT NULL,
    key text NOT NULL,  -- equal where values are equal
    negated boolean NOT NULL,
    disputed boolean NOT NULL,
    unconfirmed boolean NOT NULL,
    ordinal int NOT NULL,
    claims text[] NOT NULL,
    unit text NOT NULL,
    number numeric,
    label text NOT NULL,
    value text NOT NULL,  -- as JSON
    name text NOT NULL
);
-- A lookup of one belief says `predicate || ''`, so that it cannot take the index of whole columns.
CREATE INDEX ON cells (entity, (predicate || ''), valid_to, key, negated, valid_from);
-- The rows that last long and yet end. cells.select_near has the same condition, and says why.
CREATE INDEX ON cells (entity, (predicate || ''), valid_to, key, negated, valid_from)
    WHERE valid_to - valid_from > '768 hours' AND valid_to < '9999-12-30 00:00Z';
CREATE INDEX ON cells (entity, predicate, key) WHERE starts_with(key, 'ent_');
CREATE INDEX ON cells (key, entity, predicate) WHERE starts_with(key, 'ent_');
CREATE INDEX ON cells (predicate, unit, number, label, entity);

-- The beliefs that a run of commits wrote anew. A read of an earlier position works those out for itself.
CREATE TABLE cell_runs (cortex text NOT NULL, position bigint NOT NULL, predicate text NOT NULL, entities text[] NOT NULL);
CREATE INDEX ON cell_runs (cortex, position);

-- Payments whose purpose may name a contract.
CREATE TABLE payments (
    claim text PRIMARY KEY,
    cortex text NOT NULL,
    position bigint NOT NULL,
    decided bigint,
    tie text  -- its copy on that contract
);
CREATE INDEX ON payments (cortex, decided);

-- The mind.

-- What waits to be put before the model: signals to interpret, and notices. A signal that is put in
-- line again gets a new row, and its old one another id.
CREATE TABLE inbox (
    id text,
    cortex text,
    position bigint NOT NULL,
    ordinal int NOT NULL DEFAULT 0,
    kind text NOT NULL,  -- signal, wake, changed, lost, reflect, or a flag on a premise
    about text NOT NULL,
    length int NOT NULL DEFAULT 0,
    cursor int NOT NULL DEFAULT 0,
    state text NOT NULL DEFAULT 'waiting',
    attempts int NOT NULL DEFAULT 0,
    first_cursor int NOT NULL DEFAULT 0,
    parked bigint,
    done bigint,
    thread text,
    priority int NOT NULL DEFAULT 0,
    PRIMARY KEY (id, cortex)  -- a notice's id holds its position, which two cortexes may share
);
CREATE INDEX ON inbox (about);
CREATE INDEX ON inbox (cortex, priority DESC, position DESC, ordinal) WHERE state = 'waiting' AND priority > 0;
CREATE INDEX ON inbox (thread, position, ordinal) WHERE state = 'waiting' AND thread IS NOT NULL;
CREATE INDEX ON inbox (cortex, position, ordinal) WHERE state = 'waiting';
CREATE INDEX ON inbox (cortex) WHERE state = 'parked';
CREATE INDEX ON inbox (cortex, done);

CREATE TABLE ticks (
    id text PRIMARY KEY,
    cortex text NOT NULL,
    position bigint NOT NULL,
    model text NOT NULL,
    prompt text NOT NULL,
    view jsonb NOT NULL,
    usage jsonb NOT NULL,
    accepted text[] NOT NULL,
    reply text,
    refusals jsonb,
    calls jsonb,
    sources text[] NOT NULL
);
CREATE INDEX ON ticks (cortex, position);
CREATE INDEX ON ticks USING gin (sources);

CREATE TABLE documents (
    signal text,
    position bigint,
    cortex text NOT NULL,
    tick text NOT NULL,
    about text NOT NULL,
    mention jsonb NOT NULL,
    origin text NOT NULL,
    stated_at timestamptz NOT NULL,
    frame jsonb,
    sources text[] NOT NULL,
    PRIMARY KEY (signal, position)
);
CREATE INDEX ON documents (about);
CREATE INDEX ON documents (origin, stated_at);
CREATE INDEX ON documents USING gin (sources);

-- Their reasons are in `ticks`.
CREATE TABLE refusals (
    id text PRIMARY KEY,
    cortex text NOT NULL,
    position bigint NOT NULL,
    tick text NOT NULL,
    index int NOT NULL,
    signal text NOT NULL,
    predicate text,
    closed bigint
);
CREATE INDEX ON refusals (cortex, position);
CREATE INDEX ON refusals (signal);

CREATE TABLE spending (
    cortex text,
    day date,
    ticks int NOT NULL,
    tokens bigint NOT NULL,
    PRIMARY KEY (cortex, day)
);

CREATE TABLE items (
    id text PRIMARY KEY,
    cortex text NOT NULL,
    position bigint NOT NULL,
    kind text NOT NULL,
    by text NOT NULL,
    tick text,
    parent text,
    thread text,
    due timestamptz,
    fires_at timestamptz,  -- until it has fired
    watch jsonb,  -- likewise
    probability float8,
    premises text[] NOT NULL,
    replaces text[] NOT NULL,
    entities text[] NOT NULL,
    text text,
    details jsonb,
    accepted bigint,
    closed bigint,
    outcome text,
    scheduled boolean NOT NULL,  -- an obligation whose days are worked out at each read
    sources text[] NOT NULL
);
CREATE INDEX ON items (cortex, position);
CREATE INDEX ON items (cortex) WHERE scheduled AND closed IS NULL;
CREATE INDEX ON items (cortex, closed);
CREATE INDEX ON items (thread) WHERE thread IS NOT NULL;
CREATE INDEX ON items (fires_at) WHERE closed IS NULL;
CREATE INDEX ON items (cortex) WHERE closed IS NULL AND watch IS NOT NULL;
CREATE INDEX ON items USING gin (sources);

-- Actions. Their steps are remarks.

CREATE TABLE actions (
    id text PRIMARY KEY,
    cortex text NOT NULL,
    position bigint NOT NULL,
    seen bigint NOT NULL,
    operation text NOT NULL,
    digest text NOT NULL,
    proposed_by text NOT NULL,
    tick text,
    premises text[] NOT NULL,
    arguments jsonb,
    reason text,
    state text NOT NULL DEFAULT 'proposed',
    touched bigint NOT NULL,  -- when something last happened that the authorizer must look at
    reserved jsonb,  -- its share of the limits
    started_at timestamptz,
    expires_at timestamptz,
    trace text,
    sources text[] NOT NULL
);
CREATE INDEX ON actions (cortex, position);
CREATE INDEX ON actions (digest);
CREATE INDEX ON actions (state, position) WHERE state IN ('proposed', 'awaiting_approval', 'authorized', 'started');
CREATE INDEX ON actions (cortex, position) WHERE state = 'proposed';
CREATE INDEX ON actions (cortex, position) WHERE state IN ('authorized', 'started');
CREATE INDEX ON actions (id) WHERE state IN ('awaiting_approval', 'authorized');
CREATE INDEX ON actions (touched) WHERE state IN ('awaiting_approval', 'authorized');
CREATE INDEX ON actions (expires_at) WHERE state IN ('awaiting_approval', 'authorized');
CREATE INDEX ON actions USING gin (sources);
