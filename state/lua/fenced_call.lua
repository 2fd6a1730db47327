-- The scorer's every call to a shard. It swaps the shard's fence, so that the next call notices if
-- another scorer has been here or Redis has gone back to before this one.
local meta, offsets, dirty, pages, rejects = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
local fence, newFence, action = ARGV[1], ARGV[2], ARGV[3]

if action ~= 'claim' and text(meta, 'fence') ~= fence then return conflict() end
evenIfFull(meta)
redis.call('HSET', meta, 'fence', newFence)

local taken = {}
if action == 'mark' then
  redis.call('HSET', meta, 'wanted', digits(count(meta, 'appended')))
  taken = redis.call('HGETALL', offsets)
elseif action == 'movable' then
  redis.call('HSET', meta, 'movable', ARGV[4])
elseif action == 'all' then
  taken = redis.call('HGETALL', pages)
  redis.call('DEL', dirty)
elseif action == 'dirty' then
  for _, page in ipairs(redis.call('SMEMBERS', dirty)) do
    taken[#taken + 1] = page
    taken[#taken + 1] = text(pages, page)
  end
  redis.call('DEL', dirty)
elseif action == 'rejects' then
  taken = redis.call('LRANGE', rejects, 0, 63)
elseif action == 'drop_rejects' then
  redis.call('LTRIM', rejects, ARGV[4], -1)
  redis.call('HINCRBY', meta, 'rejects_waiting', '-' .. ARGV[5])
end
return {redis.call('HGETALL', meta), taken}
