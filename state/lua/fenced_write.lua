-- The scorer's every write to flags and outbox, behind the lease and a fence like a shard's.
local scorer, flags, outbox = KEYS[1], KEYS[2], KEYS[3]
local me, fence, newFence, progress = ARGV[1], ARGV[2], ARGV[3], ARGV[4]

if text(scorer, 'holder') ~= me or fence ~= 'claim' and text(scorer, 'fence') ~= fence then return conflict() end
local handedOver = redis.call('HDEL', scorer, 'handed_over')
redis.call('HSET', scorer, 'fence', newFence)
if progress ~= '' then redis.call('HSET', scorer, 'report', progress) end
local at = onList('HSET', flags, 5)
at = onList('HSET', outbox, at)
onList('HDEL', outbox, at)
return handedOver
