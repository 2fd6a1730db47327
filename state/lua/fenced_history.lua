-- The scorer's writes to a shard's score history, behind the same fence as its other calls.
local meta, mark = KEYS[1], KEYS[2]
local fence, newFence, reaches, replaces = ARGV[1], ARGV[2], ARGV[3], ARGV[4] ~= ''

if text(meta, 'fence') ~= fence then return conflict() end
if replaces then evenIfFull(meta) end
redis.call('HSET', meta, 'fence', newFence)
redis.call('HSET', mark, 'reaches', reaches)
local at = 5
for page = 3, #KEYS do
  if replaces then redis.call('DEL', KEYS[page]) end
  at = onList('RPUSH', KEYS[page], at)
end
return 1
