-- Stores ledgers and pages, if nobody has merged since and the blocks that were read are still there.
local meta, inbox, inboxIDs, ledgers, pages, dirty = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5], KEYS[6]
local version, newVersion, summary, lastAt, lastID = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4]), ARGV[5]
local finish, bytes, records = ARGV[6], ARGV[7], ARGV[8]

if text(meta, 'version') ~= version then return conflict() end
if lastID ~= '' and redis.call('LINDEX', inboxIDs, lastAt) ~= lastID then return conflict() end

evenIfFull(meta)
redis.call('HSET', meta, 'version', newVersion, 'summary', summary)
local at = onList('HSET', ledgers, 9)
at = onList('HDEL', ledgers, at)
at = onList('HSET', pages, at)
at = onList('HDEL', pages, at)
onList('SADD', dirty, at)
if finish ~= '' then
  redis.call('HSET', meta, 'seen', digits(math.max(count(meta, 'seen'), count(meta, 'trimmed') + lastAt + 1)))
end
if finish == 'trim' then
  redis.call('LTRIM', inbox, lastAt + 1, -1)
  redis.call('LTRIM', inboxIDs, lastAt + 1, -1)
  redis.call('HINCRBY', meta, 'trimmed', lastAt + 1)
  redis.call('HINCRBY', meta, 'inbox_bytes', '-' .. bytes)
  redis.call('HINCRBY', meta, 'merged', records)
end
return 1
