--!strict
--- Values as text, for every dialect's messages and diffs, and for snapshots.
---
--- The layout, the options and the plugins are those of Jest's pretty-format, because snapshots and
--- users' serializers depend on them.

local Kinds = require("./kinds")

export type Config = {
	indent: string,
	min: boolean,
	spacingInner: string,
	spacingOuter: string,
	maxDepth: number,
	maxWidth: number,
	callToJSON: boolean,
	escapeRegex: boolean,
	escapeString: boolean,
	printBasicPrototype: boolean,
	printFunctionName: boolean,
	compareKeys: ((any, any) -> number)?,
	plugins: { any },
	--- Shows what Jest's own text leaves out: which Instance it is, and the keys of a mixed table.
	isLossless: boolean,
	--- How many more tables may be opened. Linked objects have very many paths through them.
	budget: number,
	[string]: any,
}

export type Print = (value: any, config: Config, indentation: string, depth: number, refs: { any }) -> string

local BRIEF_LENGTH = 80
local BRIEF_BUDGET = 40
local FULL_BUDGET = 20_000
--- Deeper tables would exhaust the stack.
local MAX_DEPTH = 150
local ELLIPSIS = "…"

local Printer = {}

local function quote(text: string): string
	return '"' .. string.gsub(text, '["\\]', "\\%0") .. '"'
end

local function toHex(byte: string): string
	return string.format("%02x", string.byte(byte))
end

--- Gives nothing for a table that has contents to show.
local function printLeaf(value: any, kind: string, config: Config): string?
	if kind == "string" then
		return if config.escapeString then quote(value) else `"{value}"`
	elseif kind == "table" or kind == "set" or kind == "map" then
		return nil
	elseif kind == "function" then
		local name = debug.info(value :: () -> (), "n")
		return if config.printFunctionName
			then `[Function {if name == "" then "anonymous" else name}]`
			else "[Function]"
	elseif kind == "error" then
		return `[{value}]`
	elseif kind == "regexp" then
		return if config.escapeRegex then (string.gsub(`{value}`, "[\\^$*+?.()|[%]{}]", "\\%0")) else `{value}`
	elseif kind == "Instance" then
		return if config.isLossless then `{value.ClassName}({quote(value:GetFullName())})` else value.ClassName
	elseif kind == "DateTime" then
		return string.format("%s.%03dZ", string.sub(value:ToIsoDate(), 1, -2), value:ToUniversalTime().Millisecond)
	elseif kind == "buffer" then
		return `buffer({(string.gsub(buffer.tostring(value), ".", toHex))})`
	elseif kind ~= type(value) and kind ~= "symbol" and not (config.isLossless and kind == "EnumItem") then
		return `{kind}({value})`
	end
	return if value ~= value then "nan" else tostring(value)
end

local function sortedKeys(value: { [any]: any }, config: Config): { any }
	local keys, ranks = {}, {}
	for key in next, value do
		table.insert(keys, key)
		ranks[key] = type(key) .. tostring(key)
	end
	table.sort(keys, function(left: any, right: any): boolean
		if config.compareKeys then
			return config.compareKeys(left, right) < 0
		end
		local isNumeric = config.isLossless and type(left) == "number" and type(right) == "number"
		return if isNumeric then left < right else ranks[left] < ranks[right]
	end)
	return keys
end

--- What goes between the braces, from entries that were printed one level further in.
function Printer.join(entries: { string }, config: Config, indentation: string): string
	if #entries == 0 then
		return ""
	end
	local inner = indentation .. config.indent
	local last = if config.min or entries[#entries] == ELLIPSIS then "" else ","
	local body = table.concat(entries, "," .. config.spacingInner .. inner)
	return config.spacingOuter .. inner .. body .. last .. config.spacingOuter .. indentation
end

function Printer.items(list: any, config: Config, indentation: string, depth: number, refs: { any }): string
	local entries: { string } = {}
	for position = 1, math.min(rawlen(list), config.maxWidth + 1) do
		local item = rawget(list, position)
		entries[position] = if position > config.maxWidth
			then ELLIPSIS
			elseif item == nil then ""
			else Printer.serialize(item, config, indentation .. config.indent, depth, refs)
	end
	return Printer.join(entries, config, indentation)
end

function Printer.entries(
	value: any,
	config: Config,
	indentation: string,
	depth: number,
	refs: { any },
	separator: string?
): string
	local entries: { string }, inner = {}, indentation .. config.indent
	for position, key in sortedKeys(value, config) do
		entries[position] = Printer.serialize(key, config, inner, depth, refs)
			.. (separator or ": ")
			.. Printer.serialize(rawget(value, key), config, inner, depth, refs)
	end
	return Printer.join(entries, config, indentation)
end

local function printWithPlugin(
	plugin: any,
	value: any,
	config: Config,
	indentation: string,
	depth: number,
	refs: { any }
): string
	local text
	local serialize: any = plugin.serialize
	if serialize ~= nil then
		text = (serialize :: (...any) -> any)(value, config, indentation, depth, refs, Printer.serialize)
	else
		local inner = indentation .. config.indent
		text = plugin.print(value, function(child: any): string
			return Printer.serialize(child, config, indentation, depth, refs)
		end, function(lines: string): string
			return inner .. string.gsub(lines, "\n", "\n" .. inner)
		end, { edgeSpacing = config.spacingOuter, min = config.min, spacing = config.spacingInner })
	end
	if type(text) ~= "string" then
		error(`a serializer must return a string, but one returned {typeof(text)}`, 0)
	end
	return text
end

local function printTable(
	value: any,
	kind: string,
	config: Config,
	indentation: string,
	depth: number,
	refs: { any }
): string
	if kind == "set" then
		return `Set \{{Printer.items(value._array, config, indentation, depth, refs)}}`
	elseif kind == "map" then
		return `Map \{{Printer.entries(value._map, config, indentation, depth, refs, " => ")}}`
	end
	local isList = if config.isLossless then Kinds.isArray(value) else rawlen(value) > 0
	local contents = if isList
		then Printer.items(value, config, indentation, depth, refs)
		else Printer.entries(value, config, indentation, depth, refs)
	return (if config.printBasicPrototype and not config.min then "Table {" else "{") .. contents .. "}"
end

--- `refs` are the tables that `value` is inside.
function Printer.serialize(
	value: any,
	config: Config,
	indentation: string,
	depth: number,
	refs: { any },
	isConverted: boolean?
): string
	for _, plugin in config.plugins do
		if plugin.test(value) then
			return printWithPlugin(plugin, value, config, indentation, depth, refs)
		end
	end
	local kind = Kinds.of(value)
	local leaf = printLeaf(value, kind, config)
	if leaf then
		return leaf
	elseif table.find(refs, value) then
		return "[Circular]"
	elseif depth >= config.maxDepth or config.budget <= 0 then
		return if kind == "set" then "[Set]" else "[Table]"
	end

	config.budget -= 1
	table.insert(refs, value)
	local toJSON = if config.callToJSON and not isConverted then Kinds.field(value, "toJSON") else nil
	local text = if type(toJSON) == "function"
		then Printer.serialize((toJSON :: any)(), config, indentation, depth + 1, refs, true)
		else printTable(value, kind, config, indentation, depth + 1, refs)
	table.remove(refs)
	return text
end

--- `options` are pretty-format's, with its defaults.
function Printer.format(value: any, options: { [string]: any }): string
	local config: any = {
		min = false,
		maxDepth = math.huge,
		maxWidth = math.huge,
		callToJSON = true,
		escapeString = true,
		printBasicPrototype = true,
		printFunctionName = true,
		plugins = {},
		budget = math.huge,
	}
	for name, setting in options do
		config[name] = setting
	end
	config.indent = if config.min then "" else string.rep(" ", config.indent or 2)
	config.spacingInner, config.spacingOuter = if config.min then " " else "\n", if config.min then "" else "\n"
	return Printer.serialize(value, config, "", 0, {})
end

local function forMessage(value: any, plugins: { any }?, isBrief: boolean): string
	return Printer.format(value, {
		isLossless = true,
		callToJSON = false,
		printBasicPrototype = false,
		maxDepth = MAX_DEPTH,
		min = isBrief,
		maxWidth = if isBrief then BRIEF_LENGTH else nil,
		budget = if isBrief then BRIEF_BUDGET else FULL_BUDGET,
		plugins = plugins,
	})
end

--- Over as many lines as it takes.
function Printer.print(value: any, plugins: { any }?): string
	return forMessage(value, plugins, false)
end

--- On one short line, for the middle of a sentence.
function Printer.brief(value: any, plugins: { any }?): string
	local text = string.gsub(forMessage(value, plugins, true), "\n", "\\n")
	if #text <= BRIEF_LENGTH then
		return text
	end
	return string.sub(text, 1, (utf8.offset(text, 0, BRIEF_LENGTH) or BRIEF_LENGTH) - 1) .. ELLIPSIS
end

return table.freeze(Printer)
