-- The keyed queue. Redis runs a script atomically, so each operation below is one indivisible step.
-- An item is "controller/namespace/name". Times are milliseconds on Redis's own clock.
--
--   due               sorted set  items that wait, by due time
--   ready:CONTROLLER  sorted set  items that are due, by priority and then arrival
--   again             set         items that came due while they were running
--   priority          hash        of each item in one of those three
--   new               hash        for some of them, the version at which the object was new
--   changes:ITEM      set         the versions that woke a running item, which it may have written
--   written:ITEM      set         the versions that its last reconcile wrote, which do not wake it
--   running           sorted set  leased items, by the end of the lease
--   holders           hash        the token of each lease
--   failures          hash        retries in a row
--   active            set         the controllers that may run
--   workers, slots    sorted set, hash  live workers, by expiry, and what each can run at once
--   wakes             sorted set  wake-up messages on their way to a worker, by expiry
--   streak            string      takes in a row that background work did not get
--   state             hash        the dispatcher's record, whose loss shows that Redis lost data
--
-- These are only for people to look at. No decision depends on them.
--
--   since, started    hash        when each item came due, and when each running one was taken
--   delayed           hash        how many of each controller's items are in `due`
--   backoff:CONTROLLER  set       those of them that wait to be retried
--   passes:ITEM       list        its last reconciles, newest first
--   in-sync:ITEM      string      when its external resource was last seen to be right
--   totals            hash        every process's counters and histograms, added up
--   reported:PROCESS  string      the number of its last batch in those totals
--   subjects          hash        the cluster and kind of each controller

local prefix = KEYS[1]
local args = cjson.decode(ARGV[2])
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local WAKE_LIFE = 500
local BATCH = 1000
-- While changes wait too, one take in this many goes to background work.
local BACKGROUND_SHARE = 5
-- A rank is an arrival number, less this much for each unit of priority.
local RANKS = 1e12
-- A follow-up is ranked among the changes, as if it had come this many arrivals later.
local FOLLOW_UP, FOLLOW_UP_LAG = -1, 2000
-- Seconds in which a watch is expected to report a write. A later report only costs a reconcile.
local WRITTEN_LIFE = 60
local PASSES_KEPT = 10
-- For what an object leaves behind if it is deleted while nothing watches.
local TRACE_LIFE = 7 * 24 * 3600

local function call(command, key, ...)
  return redis.call(command, prefix .. key, ...)
end

local function state(field)
  return tonumber(call('HGET', 'state', field))
end

local function controller_of(item)
  return string.match(item, '^[^/]*')
end

local function ready_set(item)
  return 'ready:' .. controller_of(item)
end

local function is_queued(item)
  return call('HEXISTS', 'priority', item) == 1
end

local function make_ready(item)
  local controller = controller_of(item)
  local due_at = tonumber(call('ZSCORE', 'due', item))
  if due_at then
    call('ZREM', 'due', item)
    call('HINCRBY', 'delayed', controller, -1)
    call('SREM', 'backoff:' .. controller, item)
  end
  if call('SISMEMBER', 'active', controller) == 0 then
    call('HDEL', 'priority', item)
    call('HDEL', 'new', item)
    call('HDEL', 'failures', item)
    call('HDEL', 'since', item)
    return
  end
  if call('HSETNX', 'since', item, math.min(due_at or now, now)) == 1 then
    call('HINCRBYFLOAT', 'totals', 'workqueue_adds_total|' .. controller, 1)
  end
  if call('ZSCORE', 'running', item) then
    call('SADD', 'again', item)
  else
    local priority = tonumber(call('HGET', 'priority', item))
    local lag = priority == FOLLOW_UP and FOLLOW_UP_LAG or -priority * RANKS
    call('ZADD', ready_set(item), 'LT', lag + call('INCR', 'arrivals'), item)
  end
end

-- Merged adds keep the earliest due time and the highest priority.
local function add(item, delay, priority)
  local before = tonumber(call('HGET', 'priority', item))
  local is_due = before and not call('ZSCORE', 'due', item)
  call('HSET', 'priority', item, math.max(before or priority, priority))
  if is_due or delay <= 0 then
    make_ready(item)
  elseif call('ZADD', 'due', 'LT', now + delay, item) == 1 then
    call('HINCRBY', 'delayed', controller_of(item), 1)
  end
end

-- Adds an item for some changes, unless its own reconcile made them all. Of a running reconcile
-- that is known only at its end.
local function add_for_changes(item, versions)
  if call('HEXISTS', 'holders', item) == 1 then
    return call('SADD', 'changes:' .. item, unpack(versions))
  end
  for _, version in ipairs(versions) do
    if call('SISMEMBER', 'written:' .. item, version) == 0 then return add(item, 0, 0) end
  end
end

local function release(item, written)
  call('ZREM', 'running', item)
  call('HDEL', 'holders', item)
  call('HDEL', 'started', item)
  if call('SREM', 'again', item) == 1 then
    -- Most often its own writes woke it, and whatever it has just created should go first.
    if call('HGET', 'priority', item) == '0' then call('HSET', 'priority', item, FOLLOW_UP) end
    make_ready(item)
  end
  if written[1] then
    call('DEL', 'written:' .. item)
    call('SADD', 'written:' .. item, unpack(written))
    call('EXPIRE', 'written:' .. item, WRITTEN_LIFE)
    call('SREM', 'changes:' .. item, unpack(written))
  end
  if call('DEL', 'changes:' .. item) == 1 then add(item, 0, 0) end
end

local function advance()
  for _, item in ipairs(call('ZRANGE', 'running', 0, now, 'BYSCORE', 'LIMIT', 0, BATCH)) do
    release(item, {})
    add(item, 0, 0)
  end
  for _, item in ipairs(call('ZRANGE', 'due', 0, now, 'BYSCORE', 'LIMIT', 0, BATCH)) do
    make_ready(item)
  end
end

local function activate(controllers)
  local wanted = {}
  for _, name in ipairs(controllers) do
    wanted[name] = true
    call('SADD', 'active', name)
  end
  for _, name in ipairs(call('SMEMBERS', 'active')) do
    if not wanted[name] then
      call('SREM', 'active', name)
      for _, item in ipairs(call('ZRANGE', 'ready:' .. name, 0, -1)) do make_ready(item) end
      call('DEL', 'ready:' .. name)
    end
  end
end

-- One wake for each due item that a free slot could start on, less those already sent.
local function wakes_needed(controllers)
  local due, free = 0, -call('ZCARD', 'running')
  for _, name in ipairs(controllers) do due = due + call('ZCARD', 'ready:' .. name) end
  for _, worker in ipairs(call('ZRANGE', 'workers', 0, now, 'BYSCORE')) do
    call('ZREM', 'workers', worker)
    call('HDEL', 'slots', worker)
  end
  for _, slots in ipairs(call('HVALS', 'slots')) do free = free + slots end
  call('ZREMRANGEBYSCORE', 'wakes', 0, now)
  local needed = math.max(math.min(due, free) - call('ZCARD', 'wakes'), 0)
  for _ = 1, needed do call('ZADD', 'wakes', now + WAKE_LIFE, call('INCR', 'arrivals')) end
  return needed
end

local function is_open()
  return now >= (state('opens') or math.huge)
end

-- The first due item of these controllers, among the ranks from `lowest` on, and its rank.
local function first_ready(controllers, lowest)
  local item, best
  for _, name in ipairs(controllers) do
    local first = call(
      'ZRANGE', 'ready:' .. name, lowest, '+inf', 'BYSCORE', 'LIMIT', 0, 1, 'WITHSCORES')
    if first[1] and (not best or tonumber(first[2]) < best) then
      item, best = first[1], tonumber(first[2])
    end
  end
  return item, best
end

-- A strict order would let a steady stream of changes keep polls, and a refilled queue, waiting
-- for ever. A fixed share does not, and no backlog of polls holds a change up by more than one.
local function next_item(controllers)
  local item, rank = first_ready(controllers, '-inf')
  if not item then return end
  if rank < RANKS and call('INCR', 'streak') < BACKGROUND_SHARE then return item end
  call('DEL', 'streak')
  return rank < RANKS and first_ready(controllers, RANKS) or item
end

local function keep_trace(item, trace)
  if trace.gone then
    call('DEL', 'passes:' .. item)
  else
    call('LPUSH', 'passes:' .. item, trace.entry)
    call('LTRIM', 'passes:' .. item, 0, PASSES_KEPT - 1)
    call('EXPIRE', 'passes:' .. item, TRACE_LIFE)
  end
  if trace.gone or trace.in_sync == false then
    call('DEL', 'in-sync:' .. item)
  elseif trace.in_sync == true then
    call('SET', 'in-sync:' .. item, now, 'EX', TRACE_LIFE)
  end
end

local operations = {}

function operations.prepare()
  call('HSETNX', 'state', 'opens', now + args.wait)
  if args.wait == 0 and not state('ticks') then call('HSET', 'state', 'opens', now) end
end

function operations.tick()
  -- A term is remembered for one lease only, so that a Lease made anew can count from 0 again.
  if (state('term') or 0) > args.term and state('term_ends') > now then
    return {deposed = true}
  end
  -- The count only rises, so a lower one means a wipe, an old snapshot or a lagging replica.
  local lost = (state('ticks') or 0) < args.ticks or not state('opens')
  if lost then call('HSET', 'state', 'opens', now + args.lease) end
  call('HSET', 'state', 'term', args.term, 'term_ends', now + args.lease)

  activate(args.controllers)
  for _, entry in ipairs(args.adds) do
    local item, delay, priority, unless_queued, versions = unpack(entry)
    if versions[1] then
      add_for_changes(item, versions)
    elseif not (unless_queued and is_queued(item)) then
      add(item, delay, priority)
    end
  end
  for item, version in pairs(args.new) do
    if is_queued(item) then call('HSET', 'new', item, version) end
  end
  local wakes = 0
  if is_open() then
    advance()
    wakes = wakes_needed(args.controllers)
  end
  return {lost = lost, wakes = wakes, ticks = call('HINCRBY', 'state', 'ticks', 1)}
end

function operations.take()
  if args.woken then call('ZPOPMIN', 'wakes') end
  if not is_open() then return end
  advance()
  local item = next_item(args.controllers)
  if not item then return end
  local priority = tonumber(call('HGET', 'priority', item))
  call('ZREM', ready_set(item), item)
  call('HDEL', 'priority', item)
  call('ZADD', 'running', now + args.lease, item)
  call('HSET', 'holders', item, args.new_token)
  local since = tonumber(call('HGET', 'since', item)) or now
  local in_sync = tonumber(call('GET', 'in-sync:' .. item))
  call('HDEL', 'since', item)
  call('HSET', 'started', item, now)
  local new_version = call('HGET', 'new', item) or nil
  if new_version then call('HDEL', 'new', item) end
  return {
    item = item,
    new_version = new_version,
    priority = priority,
    failures = tonumber(call('HGET', 'failures', item)) or 0,
    waited = now - since,
    since_in_sync = in_sync and now - in_sync,
  }
end

local function end_lease()
  if args.trace ~= cjson.null then keep_trace(args.item, args.trace) end
  if call('HGET', 'holders', args.item) ~= args.token then return end
  release(args.item, args.written)
  if args.failed then
    call('HINCRBY', 'failures', args.item, 1)
  else
    call('HDEL', 'failures', args.item)
  end
  if args.delay ~= cjson.null then add(args.item, args.delay, args.priority) end
  if args.failed and call('ZSCORE', 'due', args.item) then
    call('SADD', 'backoff:' .. controller_of(args.item), args.item)
  end
end

function operations.finish()
  end_lease()
  return operations.take()
end

function operations.heartbeat()
  call('ZADD', 'workers', now + args.lease, args.worker)
  call('HSET', 'slots', args.worker, args.slots)
  local kept = {}
  for _, lease in ipairs(args.leases) do
    local item, token = unpack(lease)
    local holder = call('HGET', 'holders', item)
    -- Nothing is handed out for one lease after data was lost, so a reconcile can reclaim its lease.
    if holder == token or not is_open() then
      call('HSET', 'holders', item, token)
      call('HSETNX', 'started', item, now)
      call('ZADD', 'running', now + args.lease, item)
      if call('ZREM', ready_set(item), item) == 1 then call('SADD', 'again', item) end
      kept[token] = true
    end
  end
  return kept
end

function operations.report()
  for name, subject in pairs(args.subjects) do call('HSET', 'subjects', name, subject) end
  local mark = 'reported:' .. args.process
  if (tonumber(call('GET', mark)) or 0) >= args.number or not next(args.amounts) then return end
  call('SET', mark, args.number, 'EX', 3600)
  for field, amount in pairs(args.amounts) do call('HINCRBYFLOAT', 'totals', field, amount) end
end

local result = operations[ARGV[1]]()
return cjson.encode(result == nil and cjson.null or result)
