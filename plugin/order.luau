--!strict
--- The order that started this playtest, as its server sees it.

local HttpService = game:GetService("HttpService")
local StudioTestService = game:GetService("StudioTestService")

local ATTEMPTS, PAUSE = 50, 0.1

--- Nothing in a playtest that perilune did not start. The arguments can arrive late.
local function get(): any
	for _ = 1, ATTEMPTS do
		local isReadable, arguments = pcall(StudioTestService.GetTestArgs, StudioTestService)
		if isReadable and arguments ~= nil then
			return if type(arguments) == "table" then arguments.perilune else nil
		end
		task.wait(PAUSE)
	end
	return nil
end

--- Ends the playtest with the reports that `body` gives, or with its error.
local function finish(id: string?, body: () -> { string })
	local isDone, result = pcall(body)
	local answer: any = if isDone
		then { kind = "finished", id = id, reports = result }
		else { kind = "failed", id = id, reason = tostring(result) }
	StudioTestService:EndTest(HttpService:JSONEncode(answer))
end

return table.freeze({ get = get, finish = finish })
