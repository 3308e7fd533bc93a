--!strict
--- Fake timers that are waiting, as a binary heap: by due time, and then by age.

local Host = require("./host")

export type Timer = { due: number, age: number, thread: thread, resume: () -> ...any }
export type Agenda = { Timer }

local Agenda = {}

local function isBefore(left: Timer, right: Timer): boolean
	return left.due < right.due or left.due == right.due and left.age < right.age
end

function Agenda.isLive(timer: Timer): boolean
	local hasStopped = Host.get().hasStopped
	return coroutine.status(timer.thread) ~= "dead" and not (hasStopped and hasStopped(timer.thread))
end

function Agenda.add(agenda: Agenda, timer: Timer)
	local position = #agenda + 1
	while position > 1 and isBefore(timer, agenda[position // 2]) do
		agenda[position] = agenda[position // 2]
		position //= 2
	end
	agenda[position] = timer
end

function Agenda.removeFirst(agenda: Agenda)
	local last = table.remove(agenda) :: Timer
	local position, count = 1, #agenda
	while position * 2 <= count do
		local child = position * 2
		if child < count and isBefore(agenda[child + 1], agenda[child]) then
			child += 1
		end
		if isBefore(last, agenda[child]) then
			break
		end
		agenda[position], position = agenda[child], child
	end
	if count > 0 then
		agenda[position] = last
	end
end

--- The next timer that has not been cancelled.
function Agenda.first(agenda: Agenda): Timer?
	while agenda[1] and not Agenda.isLive(agenda[1]) do
		Agenda.removeFirst(agenda)
	end
	return agenda[1]
end

function Agenda.count(agenda: Agenda): number
	local count = 0
	for _, timer in agenda do
		count += if Agenda.isLive(timer) then 1 else 0
	end
	return count
end

return table.freeze(Agenda)
