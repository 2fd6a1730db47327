-- Goes before every script. Redis does not roll a script back, so each checks first and writes after.

local function conflict() return redis.error_reply('CONFLICT the state has changed') end

local function text(key, field) return redis.call('HGET', key, field) or '' end

local function count(key, field) return tonumber(redis.call('HGET', key, field) or '0') end

-- Lua would write a large number with an exponent.
local function digits(n) return string.format('%.0f', n) end

-- A full Redis refuses a script's first write only if that write adds data. Scripts that must run
-- for memory to be freed start with one that does not.
local function evenIfFull(key) redis.call('HDEL', key, '') end

-- Runs a command on the list in ARGV that starts with its length at position at, in pieces that
-- unpack can take. Returns the position after the list.
local function onList(command, key, at)
  local last = at + tonumber(ARGV[at])
  for from = at + 1, last, 1000 do
    redis.call(command, key, unpack(ARGV, from, math.min(from + 999, last)))
  end
  return last + 1
end

