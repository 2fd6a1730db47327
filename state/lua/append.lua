-- Appends a batch to a shard and moves its offsets, if the batch starts exactly where they stand.
local offsets, meta, inbox, inboxIDs, rejects = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]
local block, records, urgency, behind, rejectBatch, rejected = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6]
local maxInbox, maxRejects, moves, idBytes = tonumber(ARGV[7]), tonumber(ARGV[8]), tonumber(ARGV[9]), 8

local gapsAt = 10 + 4 * moves
for i = 10, gapsAt - 1, 4 do
  if (redis.call('HGET', offsets, ARGV[i]) or '0') ~= ARGV[i + 1] then return conflict() end
end
if block ~= '' and count(meta, 'inbox_bytes') > maxInbox or rejectBatch ~= '' and count(meta, 'rejects_waiting') > maxRejects then
  return redis.error_reply('BACKLOG too much is waiting')
end

for i = 10, gapsAt - 1, 4 do
  local source, from, to, epochs = ARGV[i], ARGV[i + 1], ARGV[i + 2], ARGV[i + 3]
  if from ~= to then redis.call('HSET', offsets, source, to, 'epochs:' .. source, to .. ' ' .. epochs) end
end
onList('HSET', meta, gapsAt)
if block ~= '' then
  redis.call('RPUSH', inbox, block)
  redis.call('RPUSH', inboxIDs, string.sub(block, 1, idBytes)) -- apart, as Lua hashes every byte of what it reads
  redis.call('HINCRBY', meta, 'inbox_bytes', #block)
  local appended = redis.call('HINCRBY', meta, 'appended', records)
  local blocks = redis.call('HINCRBY', meta, 'blocks', 1)
  if urgency ~= '0' then
    redis.call('HSET', meta, 'urgent', digits(blocks))
  elseif count(meta, 'urgent') <= count(meta, 'seen') then
    redis.call('HSET', meta, 'seen', digits(blocks))
  end
  if urgency == '2' then redis.call('HSET', meta, 'wanted', digits(appended)) end
  if behind ~= '' then redis.call('HINCRBY', meta, 'behind', 1) end
end
if rejectBatch ~= '' then
  redis.call('RPUSH', rejects, rejectBatch)
  redis.call('HINCRBY', meta, 'rejected', rejected)
  redis.call('HINCRBY', meta, 'rejects_waiting', rejected)
end
return 1
