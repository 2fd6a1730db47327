-- The scorer's every write to flags and outbox, behind the lease and a fence like a shard's.
local scorer, flags, outbox = KEYS[1], KEYS[2], KEYS[3]
local me, fence, newFence, report = ARGV[1], ARGV[2], ARGV[3], ARGV[4]

if text(scorer, 'holder') ~= me or fence ~= 'claim' and text(scorer, 'fence') ~= fence then return conflict() end
local handedOver = redis.call('HDEL', scorer, 'handed_over')
redis.call('HSET', scorer, 'fence', newFence)
if report ~= '' then redis.call('HSET', scorer, 'report', report) end
onList('HDEL', outbox, onList('HSET', outbox, onList('HSET', flags, 5)))
return handedOver
