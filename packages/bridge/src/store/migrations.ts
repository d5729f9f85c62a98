/** Each entry takes the database from its index to the next version. Released entries never change. */
export const MIGRATIONS: ReadonlyArray<ReadonlyArray<string>> = [
  [
    // `incoming` is emptied once the update has taken effect; the row stays a while so that a repeat is known.
    "CREATE TABLE inbox (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, incoming TEXT, received_at INTEGER NOT NULL)",
    "CREATE INDEX inbox_pending ON inbox (seq) WHERE incoming IS NOT NULL",
    "CREATE TABLE jobs (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, job TEXT NOT NULL)",
    // Apart from the job, whose pictures would otherwise be written again with each step.
    "CREATE TABLE reached (id TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE, reached TEXT NOT NULL)",
    "CREATE TABLE deliveries (seq INTEGER PRIMARY KEY AUTOINCREMENT, parcel TEXT NOT NULL)",
    `CREATE TABLE sessions (
      chat TEXT NOT NULL, owner TEXT NOT NULL, directory TEXT NOT NULL, engine TEXT NOT NULL,
      session_id TEXT NOT NULL, updated_at INTEGER NOT NULL,
      PRIMARY KEY (chat, owner, directory, engine)) WITHOUT ROWID`,
    `CREATE TABLE records (
      collection TEXT NOT NULL, chat TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, expires_at INTEGER,
      PRIMARY KEY (collection, chat, key))`,
    "CREATE INDEX records_expiry ON records (expires_at) WHERE expires_at IS NOT NULL",
    `CREATE TABLE history (
      seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, chat TEXT NOT NULL, topic TEXT NOT NULL,
      session TEXT, ended_at INTEGER NOT NULL, run TEXT NOT NULL)`,
    "CREATE INDEX history_place ON history (chat, topic, seq)",
    "CREATE INDEX history_session ON history (session, seq)",
    "CREATE INDEX history_age ON history (ended_at)",
    `CREATE TABLE totals (
      day TEXT NOT NULL, engine TEXT NOT NULL, runs INTEGER NOT NULL, triggered INTEGER NOT NULL,
      actions INTEGER NOT NULL, duration_ms INTEGER NOT NULL, cost_usd REAL NOT NULL,
      input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, last_at INTEGER NOT NULL,
      PRIMARY KEY (day, engine)) WITHOUT ROWID`,
  ],
  [
    "CREATE TABLE checkpoints (id TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE, checkpoint TEXT NOT NULL)",
    `INSERT INTO checkpoints SELECT id, json_patch(json_remove(reached, '$.heard', '$.cancelled'), json_object(
      'promptAccepted', json(reached -> '$.heard'),
      'stop', json(iif(reached ->> '$.cancelled', '{"outcome":"cancelled"}', NULL)))) FROM reached`,
    "DROP TABLE reached",
    `CREATE TABLE requests (
      turn_id TEXT NOT NULL, request_id TEXT NOT NULL, run_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
      request TEXT NOT NULL, PRIMARY KEY (turn_id, request_id))`,
    "ALTER TABLE deliveries RENAME COLUMN parcel TO message",
    // All that format 1 holds was on the bridge's own machine. A job or an origin with no `machine` means that one.
    "ALTER TABLE sessions RENAME TO former_sessions",
    `CREATE TABLE sessions (
      chat TEXT NOT NULL, owner TEXT NOT NULL, machine TEXT NOT NULL, directory TEXT NOT NULL, engine TEXT NOT NULL,
      session_id TEXT NOT NULL, updated_at INTEGER NOT NULL,
      PRIMARY KEY (chat, owner, machine, directory, engine)) WITHOUT ROWID`,
    "INSERT INTO sessions SELECT chat, owner, 'local', directory, engine, session_id, updated_at FROM former_sessions",
    "DROP TABLE former_sessions",
    `UPDATE records SET key = 'local:' || key
      WHERE collection IN ('grants', 'approved-plans', 'loops', 'quota', 'review-notes', 'engine-commands')`,
    "UPDATE history SET session = 'local:' || session WHERE session IS NOT NULL",
  ],
  [
    // Its rowid is the run's `seq`. It is given words that are folded and spaced already, and keeps no copy of them.
    "CREATE VIRTUAL TABLE history_search USING fts5 (words, content = '', contentless_delete = 1, tokenize = 'ascii')",
    // Runs wait here to be indexed, so that neither a start nor an answer waits for that.
    "CREATE TABLE history_unindexed (seq INTEGER PRIMARY KEY)",
    // Lets a search group its matches without reading the runs themselves.
    "CREATE INDEX history_scope ON history (seq, chat, session)",
    "INSERT INTO history_unindexed SELECT seq FROM history INDEXED BY history_scope WHERE session IS NOT NULL",
    `CREATE TRIGGER history_added AFTER INSERT ON history WHEN new.session IS NOT NULL BEGIN
      INSERT INTO history_unindexed VALUES (new.seq);
    END`,
    `CREATE TRIGGER history_removed AFTER DELETE ON history BEGIN
      DELETE FROM history_unindexed WHERE seq = old.seq;
      DELETE FROM history_search WHERE rowid = old.seq;
    END`,
  ],
]
