--!strict
--- TestEZ's `TestEnum`, in which each value is its own name.

local function enum(...: string): { [string]: string }
	local values: { [string]: string } = {}
	for _, name in { ... } do
		values[name] = name
	end
	return table.freeze(values)
end

return table.freeze({
	TestStatus = enum("Success", "Failure", "Skipped"),
	NodeType = enum("Describe", "It", "BeforeAll", "AfterAll", "BeforeEach", "AfterEach"),
	NodeModifier = enum("None", "Skip", "Focus"),
})
