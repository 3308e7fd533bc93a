--!strict
--- Mock functions and spies. A mock is a callable table, since a function cannot have fields.

local Failure = require("../../runtime/failure")
local Kinds = require("../../runtime/kinds")

type Callback = (...any) -> ...any
type Record = {
	calls: { { any } },
	contexts: { any },
	instances: { any },
	invocationCallOrder: { number },
	results: { { type: string, value: any } },
	lastCall: { any }?,
}
type Behaviour = { implementation: Callback?, queue: { Callback }, used: number, name: string? }

export type Mocks = {
	--- Gives the mock, and a function that calls it.
	fn: (implementation: Callback?, restore: (() -> ())?) -> (any, Callback),
	--- `installsMock` puts the mock's table in the function's place, instead of a function that calls it.
	spyOn: (object: any, key: any, installsMock: boolean) -> any,
	clearAll: () -> (),
	resetAll: () -> (),
	restoreAll: () -> (),
}

local Mocks = {}

--- Stands for a nil argument in a list of them, so that trailing ones count.
Mocks.NIL = newproxy(true)
getmetatable(Mocks.NIL).__tostring = function(): string
	return "Symbol($$nil)"
end

function Mocks.listArguments(...: any): { any }
	local arguments = { ... }
	for position = 1, select("#", ...) do
		if arguments[position] == nil then
			arguments[position] = Mocks.NIL
		end
	end
	return arguments
end

function Mocks.isMock(value: any): boolean
	return Kinds.field(value, "_isMockFunction") == true
end

local function addMethods(mock: any, behaviourOf: (any) -> Behaviour)
	function mock.getMockImplementation(): Callback?
		return behaviourOf(mock).implementation
	end
	function mock.mockImplementation(implementation: Callback?): any
		behaviourOf(mock).implementation = implementation
		return mock
	end
	function mock.mockImplementationOnce(implementation: Callback): any
		table.insert(behaviourOf(mock).queue, implementation)
		return mock
	end
	function mock.mockReturnValue(value: any): any
		return mock.mockImplementation(function(): any
			return value
		end)
	end
	function mock.mockReturnValueOnce(value: any): any
		return mock.mockImplementationOnce(function(): any
			return value
		end)
	end
	function mock.mockReturnThis(): any
		return mock.mockReturnValue(mock)
	end
	function mock.mockName(name: string?): any
		behaviourOf(mock).name = name or behaviourOf(mock).name
		return mock
	end
	function mock.getMockName(): string
		return behaviourOf(mock).name or "jest.fn()"
	end
	function mock.new(...: any): any
		mock(...)
		return mock
	end
end

function Mocks.new(): Mocks
	local records: { [any]: Record } = {}
	local behaviours: { [any]: Behaviour } = {}
	local restores: { () -> () } = {}
	local spies: { [any]: { [any]: any } } = {}
	local callCount = 0

	local function recordOf(mock: any): Record
		records[mock] = records[mock]
			or { calls = {}, contexts = {}, instances = {}, invocationCallOrder = {}, results = {} }
		return records[mock]
	end

	local function behaviourOf(mock: any): Behaviour
		behaviours[mock] = behaviours[mock] or { queue = {}, used = 0 }
		return behaviours[mock]
	end

	local function call(mock: any, ...: any): any
		local record, behaviour = recordOf(mock), behaviourOf(mock)
		local result: any, position = { type = "incomplete", value = nil }, #record.calls + 1
		callCount += 1
		record.lastCall = Mocks.listArguments(...)
		record.calls[position], record.results[position] = record.lastCall :: { any }, result
		record.instances[position], record.contexts[position] = mock, (...)
		record.invocationCallOrder[position] = callCount

		local queued: Callback? = behaviour.queue[behaviour.used + 1]
		behaviour.used += if queued ~= nil then 1 else 0
		local implementation = queued or behaviour.implementation
		local hasReturned = true
		if implementation then
			hasReturned, result.value = xpcall(implementation, Failure.noteOrigin, ...)
		end
		result.type = if hasReturned then "return" else "throw"
		return if hasReturned then result.value else error(result.value, 0)
	end

	local callable = { __call = call }

	local function fn(implementation: Callback?, restore: (() -> ())?): (any, Callback)
		local mock: any = setmetatable({ _isMockFunction = true }, callable)
		mock.mock = setmetatable({}, {
			__index = function(_: any, key: string): any
				return (recordOf(mock) :: any)[key]
			end,
		})
		addMethods(mock, behaviourOf)
		function mock.mockClear(): any
			records[mock] = nil
			return mock
		end
		function mock.mockReset(): any
			records[mock], behaviours[mock] = nil, nil
			return mock
		end
		function mock.mockRestore()
			mock.mockReset()
			if restore then
				restore()
			end
		end
		restores[#restores + 1] = restore :: () -> ()
		return mock.mockImplementation(implementation), function(...: any): any
			return call(mock, ...)
		end
	end

	local function spyOn(object: any, key: any, installsMock: boolean): any
		spies[object] = spies[object] or {}
		local original, own = object[key], rawget(object, key)
		if spies[object][key] then
			return spies[object][key]
		elseif not Kinds.isCallable(original) then
			error(
				`Cannot spy the {key} property because it is not a function or callable table; {typeof(original)} given instead`,
				3
			)
		end
		local metatable = if type(original) == "table" then getmetatable(original) else nil
		local mock, forward
		mock, forward = fn(if metatable then metatable.__call else original, function()
			if spies[object][key] == mock then
				object[key], spies[object][key] = own, nil
			end
		end)
		if metatable then
			local spying = table.clone(metatable)
			spying.__call = forward
			object[key] = setmetatable(table.clone(original), spying)
		else
			object[key] = if installsMock then mock else forward
		end
		spies[object][key] = mock
		return mock
	end

	return {
		fn = fn,
		spyOn = spyOn,
		clearAll = function()
			records = {}
		end,
		resetAll = function()
			records, behaviours = {}, {}
		end,
		restoreAll = function()
			local pending = restores
			restores = {}
			for position = #pending, 1, -1 do
				pending[position]()
			end
		end,
	}
end

return table.freeze(Mocks)
