-- One row. It names the log's present life, and its lock puts appends in order.
create table log (
  singleton boolean primary key default true check (singleton),
  epoch text not null
);
insert into log (epoch) values (left(replace(gen_random_uuid()::text, '-', ''), 12));

-- Rows are only ever added. Positions count from 1 without gaps, in the order of commits.
create table decisions (
  position bigint primary key,
  command_id uuid not null unique,
  flow_id uuid not null,
  sequence integer not null,
  partition smallint not null,
  has_events boolean not null,
  -- An activity is the latest row of its aggregate and partner.
  finished boolean,
  partner text collate "C",
  activity bytea,
  -- tenant/aggregate/id
  key text collate "C" not null,
  -- wow.v1.Decision
  record bytea not null,
  unique (key, sequence)
);
-- No query filters on these, and sorting them is most of the work of an analyze.
alter table decisions alter record set statistics 0, alter activity set statistics 0;
create index decisions_flow on decisions (flow_id);
-- The partner comes first: it is often a new id, which is then added near the index's end.
create index decisions_activity on decisions (partner, key, (-sequence)) where partner is not null;

-- Any of these may be deleted: a load then folds more decisions.
create table snapshots (
  key text collate "C",
  revision text collate "C",
  sequence integer,
  state bytea not null,
  primary key (key, revision, sequence)
);

-- A row is set, replaced and cancelled with a decision of the aggregate that `key` names.
create table timers (
  key text collate "C",
  name text collate "C",
  id uuid not null,
  partition smallint not null,
  repeats boolean not null,
  -- Milliseconds since 1970.
  due_at float8 not null,
  set_at timestamptz not null default now(),
  -- wow.v1.Timer
  record bytea not null,
  primary key (key, name)
);
create index timers_due on timers (due_at);

-- The busy statements are functions, so that each is planned once per connection. They rule out
-- sequential scans, or a plan that was made for an empty table would be kept as the table grows.

-- Stores the rows whose aggregates are where the writer thinks they are. `refused` lists the others,
-- counted from 1. Its answer is small on purpose: a frozen client cannot hold the lock by not reading it.
create function append(
  expected_epoch text, keys text[], sequences integer[], firsts boolean[], command_ids uuid[], flow_ids uuid[],
  partitions smallint[], have_events boolean[], partners text[], finisheds boolean[], activities bytea[],
  records bytea[], revisions text[], states bytea[],
  timer_rows integer[], timer_names text[], timer_ids uuid[], timer_repeats boolean[], timer_ats float8[],
  timer_afters float8[], timer_records bytea[], known_head bigint,
  out head bigint, out refused integer[], out stale integer[], out duplicate integer[]
) language plpgsql
set search_path from current set enable_seqscan = off set enable_bitmapscan = off set jit = off
set enable_hashjoin = off set enable_mergejoin = off set plan_cache_mode = force_generic_plan
as $$
begin
  if expected_epoch <> (select epoch from log for update) then
    raise 'the log has begun a new epoch' using errcode = 'object_not_in_prerequisite_state';
  end if;
  if current_setting('synchronous_commit') = 'off' then
    perform set_config('synchronous_commit', 'on', true);
  end if;
  -- For a table that was analyzed while it was empty, max() is planned as a walk of the whole index.
  head := coalesce((select position from decisions order by position desc limit 1), 0);
  if head < known_head then
    raise 'the log is shorter than it has been' using errcode = 'object_not_in_prerequisite_state';
  end if;

  -- The bound on the sequence spares the scan the aggregate's other entries on its page of the index.
  select
    coalesce(array_agg(n) filter (where first and sequence - 1 <> coalesce((
      select d.sequence from decisions d where d.key = b.key and d.sequence >= b.sequence - 1
      order by d.sequence desc limit 1
    ), 0)), '{}'),
    coalesce(array_agg(n) filter (where (select true from decisions d where d.command_id = b.command_id)), '{}')
  into stale, duplicate
  from unnest(keys, sequences, firsts, command_ids) with ordinality b (key, sequence, first, command_id, n);

  refused := stale || duplicate;
  if refused <> '{}' then
    select array_agg(n) into refused from (
      select n, bool_or(n = any(refused)) over (partition by key collate "C" order by n) as follows_refused
      from unnest(keys) with ordinality b (key, n)
    ) judged where follows_refused;
  end if;

  insert into decisions (position, command_id, flow_id, sequence, partition, has_events, finished, partner, activity, key, record)
  select head + row_number() over (), command_id, flow_id, sequence, partition, has_events, finished, partner, activity, key, record
  from unnest(command_ids, flow_ids, sequences, partitions, have_events, finisheds, partners, activities, keys, records)
    with ordinality b (command_id, flow_id, sequence, partition, has_events, finished, partner, activity, key, record, n)
  where n <> all(refused);

  if states <> '{}' then
    insert into snapshots (key, revision, sequence, state)
    select key, revision, sequence, state
    from unnest(keys, revisions, sequences, states) with ordinality b (key, revision, sequence, state, n)
    where state is not null and n <> all(refused)
    on conflict on constraint snapshots_pkey do update set state = excluded.state;
  end if;

  if timer_rows <> '{}' then
    with changes as (
      select distinct on (keys[n] collate "C", name collate "C") keys[n] as key, partitions[n] as partition, c.*
      from unnest(timer_rows, timer_names, timer_ids, timer_repeats, timer_ats, timer_afters, timer_records)
        with ordinality c (n, name, id, repeats, at, after, record, turn)
      where n <> all(refused)
      order by keys[n] collate "C", name collate "C", turn desc
    ), cancelled as (
      delete from timers t using changes c where c.id is null and t.key = c.key and t.name = c.name
    )
    insert into timers (key, name, id, partition, repeats, due_at, record)
    select key, name, id, partition, repeats, ceil(coalesce(at, extract(epoch from clock_timestamp()) * 1000 + after)), record
    from changes where id is not null
    on conflict on constraint timers_pkey do update
    set id = excluded.id, repeats = excluded.repeats, due_at = excluded.due_at, set_at = excluded.set_at, record = excluded.record;
  end if;
end $$;

-- Each aggregate's records from its nearest snapshot on. That snapshot comes with the record that it follows.
create function histories(keys text[], revisions text[], froms integer[], up_tos integer[], most integer)
returns table (n integer, snapshot bytea, record bytea) language plpgsql stable
set search_path from current set enable_seqscan = off set enable_bitmapscan = off set jit = off
set plan_cache_mode = force_generic_plan
as $$
begin
  return query
  select q.n::integer, case when d.sequence = s.sequence then s.state end, d.record
  from unnest(keys, revisions, froms, up_tos) with ordinality q (key, revision, start, up_to, n)
  left join lateral (
    select s.sequence, s.state from snapshots s
    where s.key = q.key and s.revision = q.revision and s.sequence <= q.up_to
    order by s.sequence desc limit 1
  ) s on true
  cross join lateral (
    select d.sequence, d.record from decisions d
    where d.key = q.key and d.sequence between coalesce(s.sequence, q.start) and q.up_to
    order by d.sequence limit most
  ) d
  order by q.n, d.sequence;
end $$;

create function activities(keys text[], partners text[])
returns table (n integer, activity bytea) language plpgsql stable
set search_path from current set enable_seqscan = off set enable_bitmapscan = off set jit = off
set enable_sort = off set plan_cache_mode = force_generic_plan
as $$
begin
  -- This order leaves the planner one index: the other would walk the aggregate's whole history.
  return query
  select q.n::integer, d.activity
  from unnest(keys, partners) with ordinality q (key, partner, n)
  cross join lateral (
    select d.activity from decisions d
    where d.partner = q.partner and d.key = q.key
    order by -d.sequence limit 1
  ) d;
end $$;
