--!strict
--- The serializers that every snapshot is printed with, after the spec's own.

local Asymmetric = require("../asymmetric")
local Mocks = require("../mocks")
local Printer = require("../../../runtime/printer")

local function serializeMock(
	mock: any,
	config: Printer.Config,
	indentation: string,
	depth: number,
	refs: { any }
): string
	local name, calls = mock.getMockName(), mock.mock.calls
	local record = Printer.entries({ calls = calls, results = mock.mock.results }, config, indentation, depth, refs)
	return `[MockFunction{if name == "jest.fn()" then "" else ` {name}`}]{if #calls > 0 then ` \{{record}}` else ""}`
end

return table.freeze({
	table.freeze({ test = Mocks.isMock, serialize = serializeMock }),
	Asymmetric.plugin,
	require("./elements"),
	require("./instances"),
} :: { any })
