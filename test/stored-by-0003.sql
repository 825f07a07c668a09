-- What a Spillway with the first three migrations stored: five dead letters, two replays, a user, a token and a pause.
TRUNCATE spillway.class, spillway.queue, spillway.dispatch, spillway.ladder_clock, spillway.ledger, spillway.policy;
INSERT INTO spillway.api_token (id, name, role, queues, token_hash, author, created_at) VALUES
	('115465ba-69c1-47ee-89d9-f19d85e95d67', 'deploy', 'operator', '{}', '1bc4e8b25f51478e5605994b493b09b85430236e3bef0c0f97e164c251255bb8', 'admin@example.com', '2026-12-26 13:21:28.357+05:30');
INSERT INTO spillway.attempt (task_id, number, replay, outcome, ready_at, started_at, ended_at, carried_wait, carried_run, error_kind, error_message) VALUES
	('00000000-0000-4000-8000-000000000001', 1, 0, 'failed', '2026-12-26 13:21:25.855+05:30', '2026-12-26 13:21:25.885+05:30', '2026-12-26 13:21:25.907+05:30', 0, 0, 'rate_limit', 'Slow down for 1s'),
	('00000000-0000-4000-8000-000000000002', 1, 0, 'failed', '2026-12-26 13:21:26.178+05:30', '2026-12-26 13:21:26.182+05:30', '2026-12-26 13:21:26.19+05:30', 0, 0, 'rate_limit', 'Slow down for 2s'),
	('00000000-0000-4000-8000-000000000003', 1, 0, 'failed', '2026-12-26 13:21:26.377+05:30', '2026-12-26 13:21:26.394+05:30', '2026-12-26 13:21:26.404+05:30', 0, 0, 'rate_limit', 'Slow down for 3s'),
	('00000000-0000-4000-8000-000000000004', 1, 0, 'failed', '2026-12-26 13:21:26.547+05:30', '2026-12-26 13:21:26.561+05:30', '2026-12-26 13:21:26.571+05:30', 0, 0, 'rate_limit', 'Slow down for 4s'),
	('00000000-0000-4000-8000-000000000005', 1, 0, 'failed', '2026-12-26 13:21:26.725+05:30', '2026-12-26 13:21:26.73+05:30', '2026-12-26 13:21:26.735+05:30', 0, 0, 'invalid', 'No such product'),
	('00000000-0000-4000-8000-000000000002', 2, 1, 'failed', '2026-12-26 13:21:26.934+05:30', '2026-12-26 13:21:27.21+05:30', '2026-12-26 13:21:27.239+05:30', 0, 0, 'rate_limit', 'Slow down for 9s'),
	('00000000-0000-4000-8000-000000000001', 2, 1, 'completed', '2026-12-26 13:21:26.902+05:30', '2026-12-26 13:21:27.21+05:30', '2026-12-26 13:21:27.226+05:30', 0, 0, NULL, NULL);
INSERT INTO spillway.audit (id, at, actor, action, target_kind, target, reason, summary) VALUES
	(1, '2026-12-26 13:21:27.029+05:30', 'admin@example.com', 'replay.start', 'queue', 'work', 'first', 'Replayed 2 dead letters'),
	(2, '2026-12-26 13:21:27.494+05:30', 'admin@example.com', 'replay.start', 'queue', 'work', 'second', 'Replayed 1 dead letter and skipped 1'),
	(3, '2026-12-26 13:21:28.294+05:30', 'admin@example.com', 'user.add', 'user', 'ada@example.com', NULL, 'Added as operator'),
	(4, '2026-12-26 13:21:28.381+05:30', 'admin@example.com', 'token.create', 'token', 'deploy', NULL, 'Created with the role operator'),
	(5, '2026-12-26 13:21:28.562+05:30', 'admin@example.com', 'control.pause', 'class', 'batch', 'Deploy', 'Paused processing, until lifted');
INSERT INTO spillway.class (name, rank, wait_target_seconds, limits) VALUES
	('interactive', 1, 30, '{}'),
	('operational', 2, 300, '{}'),
	('batch', 3, 3600, '{}'),
	('experimental', 4, 14400, '{}');
INSERT INTO spillway.control (id, kind, mode, queue, class, author, reason, created_at, expires_at, ended_at, stamp, limit_name, pool, resource, value, lifted_by, rule) VALUES
	('b664d4c6-edb2-4e9b-ad67-e679033f4721', 'pause', NULL, NULL, 'batch', 'admin@example.com', 'Deploy', '2026-12-26 13:21:28.503+05:30', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO spillway.dead_letter (task_id, error_kind, error_message, snapshot, retry_limit, replay_id) VALUES
	('00000000-0000-4000-8000-000000000004', 'rate_limit', 'Slow down for 4s', '{"job": {"id": "00000000-0000-4000-8000-000000000004", "data": {"order": 4}, "name": "work", "state": "failed", "output": {"status": 429, "message": "Slow down for 4s"}, "policy": "standard", "blocked": false, "blocking": false, "group_id": null, "priority": 0, "source_id": null, "created_on": "2026-12-26T13:21:26.546502+05:30", "group_tier": null, "keep_until": "2027-01-09T13:21:26.546502+05:30", "started_on": "2026-12-26T13:21:26.561088+05:30", "dead_letter": null, "retry_count": 0, "retry_delay": 0, "retry_limit": 0, "source_name": null, "start_after": "2026-12-26T13:21:26.546502+05:30", "completed_on": "2026-12-26T13:21:26.569797+05:30", "heartbeat_on": null, "singleton_on": null, "retry_backoff": false, "singleton_key": null, "source_output": null, "trace_context": null, "upsert_by_key": null, "expire_seconds": 900, "source_root_id": null, "retry_delay_max": null, "deletion_seconds": 604800, "heartbeat_seconds": null, "source_created_on": null, "source_retry_count": null, "pending_dependencies": 0}, "edges": []}', 0, NULL),
	('00000000-0000-4000-8000-000000000005', 'invalid', 'No such product', '{"job": {"id": "00000000-0000-4000-8000-000000000005", "data": {"order": 5}, "name": "work", "state": "failed", "output": {"status": 400, "message": "No such product"}, "policy": "standard", "blocked": false, "blocking": false, "group_id": null, "priority": 0, "source_id": null, "created_on": "2026-12-26T13:21:26.725465+05:30", "group_tier": null, "keep_until": "2027-01-09T13:21:26.725465+05:30", "started_on": "2026-12-26T13:21:26.730305+05:30", "dead_letter": null, "retry_count": 0, "retry_delay": 0, "retry_limit": 0, "source_name": null, "start_after": "2026-12-26T13:21:26.725465+05:30", "completed_on": "2026-12-26T13:21:26.73352+05:30", "heartbeat_on": null, "singleton_on": null, "retry_backoff": false, "singleton_key": null, "source_output": null, "trace_context": null, "upsert_by_key": null, "expire_seconds": 900, "source_root_id": null, "retry_delay_max": null, "deletion_seconds": 604800, "heartbeat_seconds": null, "source_created_on": null, "source_retry_count": null, "pending_dependencies": 0}, "edges": []}', 0, NULL),
	('00000000-0000-4000-8000-000000000003', 'rate_limit', 'Slow down for 3s', '{"job": {"id": "00000000-0000-4000-8000-000000000003", "data": {"order": 3}, "name": "work", "state": "failed", "output": {"status": 429, "message": "Slow down for 3s"}, "policy": "standard", "blocked": false, "blocking": false, "group_id": null, "priority": 0, "source_id": null, "created_on": "2026-12-26T13:21:26.376569+05:30", "group_tier": null, "keep_until": "2027-01-09T13:21:26.376569+05:30", "started_on": "2026-12-26T13:21:26.394349+05:30", "dead_letter": null, "retry_count": 0, "retry_delay": 0, "retry_limit": 0, "source_name": null, "start_after": "2026-12-26T13:21:26.376569+05:30", "completed_on": "2026-12-26T13:21:26.400413+05:30", "heartbeat_on": null, "singleton_on": null, "retry_backoff": false, "singleton_key": null, "source_output": null, "trace_context": null, "upsert_by_key": null, "expire_seconds": 900, "source_root_id": null, "retry_delay_max": null, "deletion_seconds": 604800, "heartbeat_seconds": null, "source_created_on": null, "source_retry_count": null, "pending_dependencies": 0}, "edges": []}', 0, 'db3d2106-bb5d-4e55-b587-612561cc075e'),
	('00000000-0000-4000-8000-000000000002', 'rate_limit', 'Slow down for 9s', '{"job": {"id": "00000000-0000-4000-8000-000000000002", "data": {"order": 2}, "name": "work", "state": "failed", "output": {"status": 429, "message": "Slow down for 9s"}, "policy": "standard", "blocked": false, "blocking": false, "group_id": null, "priority": 0, "source_id": null, "created_on": "2026-12-26T13:21:26.178441+05:30", "group_tier": null, "keep_until": "2027-01-09T13:21:26.807682+05:30", "started_on": "2026-12-26T13:21:27.210357+05:30", "dead_letter": null, "retry_count": 0, "retry_delay": 0, "retry_limit": 0, "source_name": null, "start_after": "2026-12-26T13:21:26.807682+05:30", "completed_on": "2026-12-26T13:21:27.237512+05:30", "heartbeat_on": null, "singleton_on": null, "retry_backoff": false, "singleton_key": null, "source_output": null, "trace_context": null, "upsert_by_key": null, "expire_seconds": 900, "source_root_id": null, "retry_delay_max": null, "deletion_seconds": 604800, "heartbeat_seconds": null, "source_created_on": null, "source_retry_count": null, "pending_dependencies": 0}, "edges": []}', 0, NULL);
INSERT INTO spillway.dispatch (id, state) VALUES
	(1, NULL);
INSERT INTO spillway.ladder_clock (id, standing, since, checked_at) VALUES
	(1, NULL, NULL, NULL);
INSERT INTO spillway.ledger (id, engine_schema, attached, as_of, watched_since, sampled_at, event_ceiling, problem, checked_at, fault_seen_at, sweep, sweep_signal, next_sweep_at, backfilled_at, retained_since) VALUES
	(1, 'pgboss', true, '2026-12-26 13:21:27.535+05:30', '2026-12-26 13:21:24.567+05:30', '2026-12-26 13:21:25.734+05:30', 2000022, NULL, '2026-12-26 13:21:24.733+05:30', NULL, NULL, 0, '2026-12-26 13:21:55.485+05:30', '2026-12-26 13:21:25.485+05:30', NULL);
INSERT INTO spillway.policy (id, version, ladder, release_per_minute) VALUES
	(1, 1, NULL, NULL);
INSERT INTO spillway.queue (name, class, wait_target_seconds, in_engine, holds_copies, paused_in_engine, limits) VALUES
	('work', 'operational', NULL, true, false, false, '{}');
INSERT INTO spillway.replay (id, author, reason, created_at) VALUES
	('5d65e701-e9e5-4c0e-835b-6ac98b83afa9', 'admin@example.com', 'first', '2026-12-26 13:21:26.871+05:30'),
	('db3d2106-bb5d-4e55-b587-612561cc075e', 'admin@example.com', 'second', '2026-12-26 13:21:27.469+05:30');
INSERT INTO spillway.replay_member (replay_id, task_id, skipped) VALUES
	('5d65e701-e9e5-4c0e-835b-6ac98b83afa9', '00000000-0000-4000-8000-000000000001', NULL),
	('5d65e701-e9e5-4c0e-835b-6ac98b83afa9', '00000000-0000-4000-8000-000000000002', NULL),
	('db3d2106-bb5d-4e55-b587-612561cc075e', '00000000-0000-4000-8000-000000000001', 'already_handled'),
	('db3d2106-bb5d-4e55-b587-612561cc075e', '00000000-0000-4000-8000-000000000003', NULL);
INSERT INTO spillway.rollup (step, queue, bucket, accepted, replayed, completed, dead, cancelled, expired, first_starts, late_starts, attempts, retries, failures, priced, cost_usd, wasted_usd, wait, run, end_to_end, depth_sum, oldest_seconds) VALUES
	(15, 'work', '2026-12-26 13:21:15+05:30', 5, 3, 1, 6, 0, 0, 5, 0, 7, 0, 6, 1, 0.000450000000, 0.000000000000, '{"19": 1, "21": 1, "35": 1, "37": 1, "45": 1, "74": 1, "75": 1}', '{"21": 1, "28": 1, "30": 2, "37": 1, "41": 1, "44": 1}', '{"94": 1}', 0, 0),
	(60, 'work', '2026-12-26 13:21:00+05:30', 5, 3, 1, 6, 0, 0, 5, 0, 7, 0, 6, 1, 0.000450000000, 0.000000000000, '{"19": 1, "21": 1, "35": 1, "37": 1, "45": 1, "74": 1, "75": 1}', '{"21": 1, "28": 1, "30": 2, "37": 1, "41": 1, "44": 1}', '{"94": 1}', 0, 0),
	(300, 'work', '2026-12-26 13:20:00+05:30', 5, 3, 1, 6, 0, 0, 5, 0, 7, 0, 6, 1, 0.000450000000, 0.000000000000, '{"19": 1, "21": 1, "35": 1, "37": 1, "45": 1, "74": 1, "75": 1}', '{"21": 1, "28": 1, "30": 2, "37": 1, "41": 1, "44": 1}', '{"94": 1}', 0, 0),
	(900, 'work', '2026-12-26 13:15:00+05:30', 5, 3, 1, 6, 0, 0, 5, 0, 7, 0, 6, 1, 0.000450000000, 0.000000000000, '{"19": 1, "21": 1, "35": 1, "37": 1, "45": 1, "74": 1, "75": 1}', '{"21": 1, "28": 1, "30": 2, "37": 1, "41": 1, "44": 1}', '{"94": 1}', 0, 0),
	(3600, 'work', '2026-12-26 12:30:00+05:30', 5, 3, 1, 6, 0, 0, 5, 0, 7, 0, 6, 1, 0.000450000000, 0.000000000000, '{"19": 1, "21": 1, "35": 1, "37": 1, "45": 1, "74": 1, "75": 1}', '{"21": 1, "28": 1, "30": 2, "37": 1, "41": 1, "44": 1}', '{"94": 1}', 0, 0),
	(21600, 'work', '2026-12-26 11:30:00+05:30', 5, 3, 1, 6, 0, 0, 5, 0, 7, 0, 6, 1, 0.000450000000, 0.000000000000, '{"19": 1, "21": 1, "35": 1, "37": 1, "45": 1, "74": 1, "75": 1}', '{"21": 1, "28": 1, "30": 2, "37": 1, "41": 1, "44": 1}', '{"94": 1}', 0, 0);
INSERT INTO spillway.sample_count (step, bucket, count) VALUES
	(15, '2026-12-26 13:21:15+05:30', 1),
	(60, '2026-12-26 13:21:00+05:30', 1),
	(300, '2026-12-26 13:20:00+05:30', 1),
	(900, '2026-12-26 13:15:00+05:30', 1),
	(3600, '2026-12-26 12:30:00+05:30', 1),
	(21600, '2026-12-26 11:30:00+05:30', 1);
INSERT INTO spillway.task (id, queue, state, at, accepted_at, due_at, ready_at, attempts, tries, replays, late, carried_wait, carried_run, engine_id, engine_created_at, start_after, started_at, keep_until) VALUES
	('00000000-0000-4000-8000-000000000004', 'work', 'dead', '2026-12-26 13:21:26.571+05:30', '2026-12-26 13:21:26.547+05:30', '2026-12-26 13:21:26.547+05:30', NULL, 1, 1, 0, false, 0, 0, '00000000-0000-4000-8000-000000000004', '2026-12-26 13:21:26.547+05:30', '2026-12-26 13:21:26.547+05:30', '2026-12-26 13:21:26.561+05:30', '2027-01-09 13:21:26.547+05:30'),
	('00000000-0000-4000-8000-000000000005', 'work', 'dead', '2026-12-26 13:21:26.735+05:30', '2026-12-26 13:21:26.725+05:30', '2026-12-26 13:21:26.725+05:30', NULL, 1, 1, 0, false, 0, 0, '00000000-0000-4000-8000-000000000005', '2026-12-26 13:21:26.725+05:30', '2026-12-26 13:21:26.725+05:30', '2026-12-26 13:21:26.73+05:30', '2027-01-09 13:21:26.725+05:30'),
	('00000000-0000-4000-8000-000000000001', 'work', 'completed', '2026-12-26 13:21:27.226+05:30', '2026-12-26 13:21:25.855+05:30', '2026-12-26 13:21:25.855+05:30', NULL, 2, 1, 1, false, 0, 0, '00000000-0000-4000-8000-000000000001', '2026-12-26 13:21:25.855+05:30', '2026-12-26 13:21:26.808+05:30', '2026-12-26 13:21:27.21+05:30', '2027-01-09 13:21:26.808+05:30'),
	('00000000-0000-4000-8000-000000000002', 'work', 'dead', '2026-12-26 13:21:27.239+05:30', '2026-12-26 13:21:26.178+05:30', '2026-12-26 13:21:26.178+05:30', NULL, 2, 1, 1, false, 0, 0, '00000000-0000-4000-8000-000000000002', '2026-12-26 13:21:26.178+05:30', '2026-12-26 13:21:26.808+05:30', '2026-12-26 13:21:27.21+05:30', '2027-01-09 13:21:26.808+05:30'),
	('00000000-0000-4000-8000-000000000003', 'work', 'ready', '2026-12-26 13:21:27.481+05:30', '2026-12-26 13:21:26.377+05:30', '2026-12-26 13:21:26.377+05:30', '2026-12-26 13:21:27.481+05:30', 1, 0, 1, false, 0, 0, '00000000-0000-4000-8000-000000000003', '2026-12-26 13:21:26.377+05:30', '2026-12-26 13:21:27.457+05:30', NULL, '2027-01-09 13:21:27.457+05:30');
INSERT INTO spillway.task_count (queue, state, count) VALUES
	('work', 'completed', 1),
	('work', 'dead', 3),
	('work', 'ready', 1);
INSERT INTO spillway.usage (id, report_id, task_id, started_at, queue, at, model, input_tokens, cached_tokens, output_tokens, cost_usd, settled) VALUES
	(1, NULL, '00000000-0000-4000-8000-000000000001', '2026-12-26 13:21:27.21+05:30', 'work', '2026-12-26 13:21:27.226+05:30', 'gpt-4o-mini', 1000, 0, 500, 0.000450000000, true);
INSERT INTO spillway."user" (id, email, role, password_hash, session_version, created_at) VALUES
	('c23a2686-6884-4c93-b9cf-74f94e794d7b', 'ada@example.com', 'operator', 'scrypt$32768$8$3$stvXcZ8-SQp0g6Wj9tTRoQ$mbiuOQYCQRZv5kCWkPDa2FjKImhQA_yqnAtrdu3PlFk', 1, '2026-12-26 13:21:28.291+05:30');
SELECT pg_catalog.setval('spillway.audit_id_seq', 5, true);
SELECT pg_catalog.setval('spillway.event_id_seq', 22, true);
SELECT pg_catalog.setval('spillway.step_id_seq', 1, false);
SELECT pg_catalog.setval('spillway.usage_id_seq', 1, true);
