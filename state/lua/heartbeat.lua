-- Renews a replica's place, drops those whose heartbeat is late, and gives the lease to the
-- caller if its holder is gone. All times are Redis's own, so replicas' clocks do not matter.
local members, scorer = KEYS[1], KEYS[2]
local me, ttl, leaving, format = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4]

evenIfFull(members)
if leaving ~= '' then
  redis.call('HDEL', members, me)
  if leaving == 'clean' and text(scorer, 'holder') == me then redis.call('HSET', scorer, 'handed_over', '1') end
  return {}
end

local time = redis.call('TIME')
local now = tonumber(time[1]) * 1000 + math.floor(tonumber(time[2]) / 1000)
redis.call('HSET', members, me, digits(now + ttl))
local all, present = redis.call('HGETALL', members), {}
for i = 1, #all, 2 do
  local expires = tonumber(all[i + 1])
  -- The upper bound drops entries from a failed master whose clock ran ahead.
  if expires < now or expires > now + 2 * ttl then redis.call('HDEL', members, all[i]) else present[#present + 1] = all[i] end
end
if redis.call('HEXISTS', members, text(scorer, 'holder')) == 0 then
  redis.call('HSET', scorer, 'holder', me, 'fence', '', 'format', format)
end
return {text(scorer, 'holder'), present}
