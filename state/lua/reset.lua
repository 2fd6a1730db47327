-- Empties a shard of its facts and offsets, so that Kafka is read afresh. The offsets that are named
-- must stand where they are said to, and are then set.
local offsets = KEYS[1]

for i = 1, #ARGV, 3 do
  if (redis.call('HGET', offsets, ARGV[i]) or '0') ~= ARGV[i + 1] then return conflict() end
end
redis.call('DEL', unpack(KEYS))
for i = 1, #ARGV, 3 do
  redis.call('HSET', offsets, ARGV[i], ARGV[i + 2])
end
return 1
