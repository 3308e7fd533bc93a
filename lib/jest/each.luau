--!strict
--- Jest's `.each`: one declaration for every row of a table, with the row's values in its title.

local Kinds = require("../../runtime/kinds")
local Printer = require("../../runtime/printer")

type Declaration = (name: any, callback: any, timeout: number?) -> ()
type Case = { title: string, arguments: { any } }

local function pretty(value: any): string
	return Printer.format(value, { maxDepth = 1, min = true })
end

local function asNumber(value: any): string
	return tostring(tonumber(value) or "nan")
end

local FORMATS: { [string]: (any) -> string } = {
	s = function(value: any): string
		return if type(value) == "function" then "Function" else tostring(value)
	end,
	d = asNumber,
	f = asNumber,
	i = function(value: any): string
		return asNumber(tonumber(value) and math.modf(value))
	end,
	j = function(value: any): string
		local isEncoded, json = pcall(function(): string
			return game:GetService("HttpService"):JSONEncode(value)
		end)
		return if isEncoded then json else "[Circular]"
	end,
	o = pretty,
	O = pretty,
	p = pretty,
}

local function formatTitle(title: string, row: { any }, position: number): string
	local used = 0
	return (
		string.gsub(title, "%%(.)", function(letter: string): string
			if letter == "%" or letter == "#" then
				return if letter == "#" then tostring(position) else "%"
			elseif not FORMATS[letter] or used == #row then
				return `%{letter}`
			end
			used += 1
			return FORMATS[letter](row[used])
		end)
	)
end

--- Fills in `$name` and `$name.path`. A path ends at the last key that exists.
local function interpolate(title: string, row: any, position: number): string
	local numbered = string.gsub(formatTitle(title, {}, position), "%$#", tostring(position))
	return (
		string.gsub(numbered, "%$[%w_][%w_.]*", function(written: string): string
			local name, path = string.match(written, "([%w_]+)(.*)")
			local value = row[name]
			if value == nil then
				return written
			end
			for key in string.gmatch(path or "", "[^.]+") do
				if type(value) ~= "table" or value[key] == nil then
					break
				end
				value = value[key]
			end
			return if type(value) == "string" then value else pretty(value)
		end)
	)
end

local function all(rows: { any }, predicate: (any) -> boolean): boolean
	for _, row in rows do
		if not predicate(row) then
			return false
		end
	end
	return true
end

local function fromRows(title: string, rows: any): { Case }
	if not Kinds.isArray(rows) or #rows == 0 then
		error(`each needs an array with at least one row, but was given {pretty(rows)}`, 0)
	end
	local areArrays = all(rows, Kinds.isArray)
	local areRecords = not areArrays
		and not string.find(string.gsub(title, "%%%%", ""), "%%[sdifjoOp]")
		and all(rows, function(row: any): boolean
			return type(row) == "table"
		end)
	local cases: { Case } = {}
	for position, row in rows do
		local arguments = if areArrays then row else { row }
		local text = if areRecords then interpolate(title, row, position) else formatTitle(title, arguments, position)
		cases[position] = { title = text, arguments = arguments }
	end
	return cases
end

--- For `each("a | b", { 1, 2 }, { 3, 4 })`.
local function fromHeadings(title: string, headings: any, rows: { any }): { Case }
	local line = string.match(if type(headings) == "table" then headings[1] else headings, "%S[^\n]*")
	local names = string.split(string.gsub(line or "", "%s", ""), "|")
	local cases: { Case } = {}
	for position, row in rows do
		if #row ~= #names then
			error(`row {position} of each has {#row} values, for the {#names} headings {line}`, 0)
		end
		local record = {}
		for column, name in names do
			record[name] = row[column]
		end
		cases[position] = { title = interpolate(title, record, position), arguments = { record } }
	end
	return cases
end

return function(declare: Declaration, isTest: boolean, first: any, ...: any): Declaration
	local rest = { ... }
	return function(descriptor: any, callback: any, timeout: number?)
		local title = tostring(descriptor)
		local isValid, cases = pcall(if #rest > 0 then fromHeadings else fromRows :: any, title, first, rest)
		if not isValid then
			return declare(title, function()
				error(cases, 0)
			end)
		end
		local parameters = if isTest and type(callback) == "function" then debug.info(callback :: () -> (), "a") else 0
		for _, case in cases :: { Case } do
			declare(case.title, function(context: any): any
				local arguments, count = table.clone(case.arguments), #case.arguments
				if parameters > count then
					count += 1
					arguments[count] = context
				end
				return callback(table.unpack(arguments, 1, count))
			end, timeout)
		end
	end
end
