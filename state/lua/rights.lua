-- Lists the given commands that this user may not run, and runs none. Redis before 7 cannot say.
local refused = {}
for _, line in ipairs(redis.acl_check_cmd and ARGV or {}) do
  local words = {}
  for word in string.gmatch(line, '%S+') do words[#words + 1] = word end
  local known, allowed = pcall(redis.acl_check_cmd, unpack(words))
  if known and not allowed then refused[#refused + 1] = words[1] end
end
return refused
