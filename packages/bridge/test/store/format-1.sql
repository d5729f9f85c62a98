-- A database as release 0.1.0 left it when it was killed, dumped as SQL. `{root}` stands for its temporary folder.
BEGIN TRANSACTION;
CREATE TABLE deliveries (seq INTEGER PRIMARY KEY AUTOINCREMENT, parcel TEXT NOT NULL);
CREATE TABLE history (
      seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, chat TEXT NOT NULL, topic TEXT NOT NULL,
      session TEXT, ended_at INTEGER NOT NULL, run TEXT NOT NULL);
INSERT INTO "history" VALUES(1,'sa5TBVLn7-if','1','','scripted:scripted-1',0,'{"id":"sa5TBVLn7-if","at":{"chat":"1"},"engine":"scripted","directory":"{root}/app","sessionId":"scripted-1","prompt":"first [[bash: npm test]] [[usage: {\"costUsd\":0.25,\"quota\":[{\"name\":\"5h\",\"usedPercent\":40}]} ]] [[say: the first answer]]","outcome":"done","answer":"the first answer","steps":1,"actions":["✓ npm test"],"usage":{"costUsd":0.25,"quota":[{"name":"5h","usedPercent":40}]},"startedAt":0,"endedAt":0}');
INSERT INTO "history" VALUES(2,'2QkkIYwZ4jrM','1','','scripted:scripted-1',0,'{"id":"2QkkIYwZ4jrM","at":{"chat":"1"},"engine":"scripted","directory":"{root}/app","sessionId":"scripted-1","prompt":"[[action: {\"kind\":\"schedule\",\"name\":\"wake\",\"delaySeconds\":3600,\"prompt\":\"look again\"} ]]","outcome":"done","answer":"ok","steps":0,"actions":[],"startedAt":0,"endedAt":0}');
CREATE TABLE inbox (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, incoming TEXT, received_at INTEGER NOT NULL);
INSERT INTO "inbox" VALUES(1,'local-untether_bot:428c9e6ec8000003',NULL,0);
INSERT INTO "inbox" VALUES(2,'local-untether_bot:428c9e6ec8000007',NULL,0);
INSERT INTO "inbox" VALUES(3,'local-untether_bot:428c9e6ec8000010',NULL,0);
INSERT INTO "inbox" VALUES(4,'local-untether_bot:428c9e6ec8000014',NULL,0);
INSERT INTO "inbox" VALUES(5,'local-untether_bot:428c9e6ec8000017',NULL,0);
INSERT INTO "inbox" VALUES(6,'local-untether_bot:428c9e6ec8000021',NULL,0);
CREATE TABLE jobs (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, job TEXT NOT NULL);
INSERT INTO "jobs" VALUES(1,'eHQP_w3G3kp2','{"id":"eHQP_w3G3kp2","place":{"at":{"chat":"1","topic":"7"},"chatKind":"private","sender":"1"},"replyTo":"428c9e6ec8000016","owner":"topic:7","engine":"scripted","project":"app","directory":"{root}/app","session":{"_tag":"Stored"},"prompt":{"text":"cut off [[bash: ls]]","images":[],"literal":false},"typed":"cut off [[bash: ls]]"}');
INSERT INTO "jobs" VALUES(2,'aRs1_SxK0kX2','{"id":"aRs1_SxK0kX2","place":{"at":{"chat":"1","topic":"7"},"chatKind":"private","sender":"1"},"replyTo":"428c9e6ec8000020","owner":"topic:7","engine":"scripted","project":"app","directory":"{root}/app","session":{"_tag":"Stored"},"prompt":{"text":"queued behind it","images":[],"literal":false},"typed":"queued behind it"}');
CREATE TABLE reached (id TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE, reached TEXT NOT NULL);
INSERT INTO "reached" VALUES('eHQP_w3G3kp2','{"messageId":"428c9e6ec8000018","startedAt":0,"sessionId":"scripted-5","heard":true}');
INSERT INTO "reached" VALUES('aRs1_SxK0kX2','{"messageId":"428c9e6ec8000022"}');
CREATE TABLE records (
      collection TEXT NOT NULL, chat TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, expires_at INTEGER,
      PRIMARY KEY (collection, chat, key));
INSERT INTO "records" VALUES('first-starts','','local-untether_bot','0',NULL);
INSERT INTO "records" VALUES('origins','1','428c9e6ec8000004','{"runId":"sa5TBVLn7-if","engine":"scripted","project":"app"}',7776000000);
INSERT INTO "records" VALUES('origins','1','428c9e6ec8000005','{"runId":"sa5TBVLn7-if","engine":"scripted","project":"app","sessionId":"scripted-1"}',7776000000);
INSERT INTO "records" VALUES('grants','1','scripted:scripted-1:bash
npm test','true',7776000000);
INSERT INTO "records" VALUES('review-turns','1','sa5TBVLn7-if','{"id":"sa5TBVLn7-if","title":"first [[bash: npm test]] [[usage: {\"costUsd\":0.…","engine":"scripted","sessionId":"scripted-1","lack":"`{root}/app` is not in a git repository. Run `git init` there first."}',604800000);
INSERT INTO "records" VALUES('origins','1','428c9e6ec8000008','{"runId":"sa5TBVLn7-if","engine":"scripted","project":"app","sessionId":"scripted-1"}',7776000000);
INSERT INTO "records" VALUES('quota','','scripted','{"windows":[{"name":"5h","usedPercent":40}],"at":0}',NULL);
INSERT INTO "records" VALUES('origins','1','428c9e6ec8000011','{"runId":"2QkkIYwZ4jrM","engine":"scripted","project":"app"}',7776000000);
INSERT INTO "records" VALUES('loops','','scripted:scripted-1:wake','{"job":{"id":"2QkkIYwZ4jrM","place":{"at":{"chat":"1"},"chatKind":"private","sender":"1"},"replyTo":"428c9e6ec8000009","owner":"chat","engine":"scripted","project":"app","directory":"{root}/app","session":{"_tag":"Given","sessionId":"scripted-1"},"prompt":{"text":"look again"},"trigger":"🔁 loop"},"sessionId":"scripted-1","at":3600000,"heldBy":"process","createdAt":0,"firings":0}',2678400000);
INSERT INTO "records" VALUES('review-latest','1','','"2QkkIYwZ4jrM"',604800000);
INSERT INTO "records" VALUES('review-turns','1','2QkkIYwZ4jrM','{"id":"2QkkIYwZ4jrM","title":"[[action: {\"kind\":\"schedule\",\"name\":\"wake\",\"del…","engine":"scripted","sessionId":"scripted-1","lack":"`{root}/app` is not in a git repository. Run `git init` there first."}',604800000);
INSERT INTO "records" VALUES('origins','1','428c9e6ec8000012','{"runId":"2QkkIYwZ4jrM","engine":"scripted","project":"app","sessionId":"scripted-1"}',7776000000);
INSERT INTO "records" VALUES('schedule','','PrYTeTKikE_z','{"job":{"id":"PrYTeTKikE_z","place":{"at":{"chat":"1"},"chatKind":"private","sender":"1"},"replyTo":"428c9e6ec8000013","engine":"scripted","project":"app","directory":"{root}/app","session":{"_tag":"New"},"prompt":{"text":"scheduled for later"},"trigger":"⏰ at"},"at":7200000,"label":"scheduled for later"}',NULL);
INSERT INTO "records" VALUES('choices','1','7','{"title":"cut off [[bash: ls]]"}',NULL);
INSERT INTO "records" VALUES('origins','1','428c9e6ec8000018','{"runId":"eHQP_w3G3kp2","engine":"scripted","project":"app"}',7776000000);
INSERT INTO "records" VALUES('review-turns','1','eHQP_w3G3kp2','{"id":"eHQP_w3G3kp2","title":"cut off [[bash: ls]]","engine":"scripted","lack":"`{root}/app` is not in a git repository. Run `git init` there first."}',604800000);
INSERT INTO "records" VALUES('origins','1','428c9e6ec8000019','{"runId":"eHQP_w3G3kp2","engine":"scripted","project":"app","sessionId":"scripted-5"}',7776000000);
INSERT INTO "records" VALUES('cursors','','local-untether_bot','"428c9e6ec8000021"',NULL);
INSERT INTO "records" VALUES('origins','1','428c9e6ec8000022','{"runId":"aRs1_SxK0kX2","engine":"scripted","project":"app"}',7776000000);
CREATE TABLE sessions (
      chat TEXT NOT NULL, owner TEXT NOT NULL, directory TEXT NOT NULL, engine TEXT NOT NULL,
      session_id TEXT NOT NULL, updated_at INTEGER NOT NULL,
      PRIMARY KEY (chat, owner, directory, engine)) WITHOUT ROWID;
INSERT INTO "sessions" VALUES('1','chat','{root}/app','scripted','scripted-1',0);
INSERT INTO "sessions" VALUES('1','topic:7','{root}/app','scripted','scripted-5',0);
CREATE TABLE totals (
      day TEXT NOT NULL, engine TEXT NOT NULL, runs INTEGER NOT NULL, triggered INTEGER NOT NULL,
      actions INTEGER NOT NULL, duration_ms INTEGER NOT NULL, cost_usd REAL NOT NULL,
      input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, last_at INTEGER NOT NULL,
      PRIMARY KEY (day, engine)) WITHOUT ROWID;
INSERT INTO "totals" VALUES('1970-01-01','scripted',2,0,1,0,0.25,0,0,0);
CREATE INDEX inbox_pending ON inbox (seq) WHERE incoming IS NOT NULL;
CREATE INDEX records_expiry ON records (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX history_place ON history (chat, topic, seq);
CREATE INDEX history_session ON history (session, seq);
CREATE INDEX history_age ON history (ended_at);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('deliveries',3);
COMMIT;
PRAGMA user_version = 1;
