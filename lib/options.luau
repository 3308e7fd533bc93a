--!strict
--- Checking a table of options, so that a misspelt one is an error rather than ignored.

export type Rule = { expected: string, accepts: (value: any) -> boolean }
export type Rules = { [string]: Rule }

--- Gives the options, or an empty table for nil. `caller` begins each error.
local function check(caller: string, options: any, rules: Rules): { [string]: any }
	if options ~= nil and type(options) ~= "table" then
		error(`{caller} takes a table of options, got {typeof(options)}`, 0)
	end
	local given: { [string]: any } = options or {}
	for name, value in given do
		local rule: Rule? = rules[name]
		if not rule then
			error(`{caller} has no option "{name}"`, 0)
		elseif not rule.accepts(value) then
			error(`{caller}: {name} must be {rule.expected}, got {tostring(value)}`, 0)
		end
	end
	return given
end

local function ofType(expected: string): Rule
	return {
		expected = `a {expected}`,
		accepts = function(value: any): boolean
			return type(value) == expected
		end,
	}
end

return table.freeze({ check = check, ofType = ofType })
