-- Runs a task's script as Open Cloud would, and says what came of it.
local control = ...
local HttpService = game:GetService("HttpService")
local facts = HttpService:JSONDecode(control.ask("facts", ""))

local model = game:GetService("ServerStorage"):FindFirstChild("BinaryInput")
if model then
	model.Parent = nil
end
local input = buffer.create(1)
local services = {
	SerializationService = {
		DeserializeInstancesAsync = function(_, bytes)
			assert(bytes == input and model, "this is not the task's input")
			assert(not facts.inputError, facts.inputError)
			local instances = model:GetChildren()
			for _, instance in instances do
				instance.Parent = nil
			end
			return instances
		end,
	},
}
local cloudGame = {
	GameId = facts.universe,
	PlaceVersion = facts.version,
	GetService = function(_, name)
		assert(name ~= "DataStoreService" or not facts.areStoresDown, "502: API Services rejected request")
		return services[name] or game:GetService(name)
	end,
}

for name, value in facts.stored do
	local store, key = string.match(name, "(.*)/(.*)")
	if value ~= false then
		control.writeSaved(store, key, nil, nil, value)
	end
end
workspace:SetAttribute("InEngine", true)

local logs = {}
game:GetService("LogService").MessageOut:Connect(function(text)
	table.insert(logs, (string.gsub(text, "[\128-\255]", "?")))
end)

local chunk = control.load(control.ask("script", ""), "TaskScript")
setfenv(chunk, setmetatable({ game = cloudGame }, { __index = getfenv(chunk) }))
local results, deadline = nil, os.clock() + facts.timeout
task.spawn(function()
	results = table.pack(pcall(chunk, { BinaryInput = if model then input else nil }))
end)
while not results and os.clock() < deadline do
	task.wait(1)
end

local ending = { logs = logs, stored = {} }
for name in facts.stored do
	ending.stored[name] = control.readSaved(string.match(name, "(.*)/(.*)")) or false
end
if not results then
	ending.error = { code = "DEADLINE_EXCEEDED", message = "the script ran out of time" }
elseif not results[1] then
	ending.error = { code = "SCRIPT_ERROR", message = tostring(results[2]) }
else
	assert(results.n == 2, "with binary output, a script returns one table")
	ending.results = results[2].ReturnValues
	control.ask("output", buffer.tostring(results[2].BinaryOutput))
end
return HttpService:JSONEncode(ending)
