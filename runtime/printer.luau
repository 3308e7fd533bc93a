--!strict
--- Values as text, for every dialect's messages and diffs.

local INDENT = "  "
local BRIEF_LENGTH = 80
--- Deeper tables would exhaust the stack.
local MAX_DEPTH = 100

local function quote(text: string): string
	return '"' .. string.gsub(text, '["\\]', "\\%0") .. '"'
end

local function isArray(value: { [any]: any }): boolean
	local count = 0
	for _ in next, value do
		count += 1
	end
	for position = 1, count do
		if rawget(value, position) == nil then
			return false
		end
	end
	return true
end

local function sortedKeys(value: { [any]: any }): { any }
	local keys = {}
	for key in next, value do
		table.insert(keys, key)
	end
	table.sort(keys, function(left: any, right: any): boolean
		if type(left) ~= type(right) then
			return type(left) < type(right)
		end
		return if type(left) == "number" then left < right else tostring(left) < tostring(right)
	end)
	return keys
end

local function printLeaf(value: any): string
	local kind = typeof(value)
	if kind == "string" then
		return quote(value)
	elseif kind == "function" then
		local name = debug.info(value :: () -> (), "n")
		return `[Function {if name == "" then "anonymous" else name}]`
	elseif kind == "Instance" then
		return `{value.ClassName}({quote(value:GetFullName())})`
	elseif kind == "buffer" then
		local bytes = string.gsub(buffer.tostring(value), ".", function(byte: string): string
			return string.format("%02x", string.byte(byte))
		end)
		return `buffer({bytes})`
	elseif kind ~= type(value) and kind ~= "EnumItem" then
		return `{kind}({value})`
	end
	return tostring(value)
end

--- `indent` is nil for one line.
local function printValue(value: any, indent: string?, open: { any }): string
	if type(value) ~= "table" then
		return printLeaf(value)
	elseif table.find(open, value) then
		return "[Circular]"
	elseif #open == MAX_DEPTH then
		return "[Table]"
	end

	table.insert(open, value)
	local inner = indent and indent .. INDENT
	local showsKeys = not isArray(value)
	local entries: { string } = {}
	for position, key in sortedKeys(value) do
		local label = if showsKeys then printValue(key, inner, open) .. ": " else ""
		entries[position] = label .. printValue(rawget(value, key), inner, open)
	end
	table.remove(open)

	if #entries == 0 or not inner then
		return "{" .. table.concat(entries, ", ") .. "}"
	end
	return `\{\n{inner}{table.concat(entries, `,\n{inner}`)},\n{indent}}`
end

local Printer = {}

--- Over as many lines as it takes.
function Printer.print(value: any): string
	return printValue(value, "", {})
end

--- On one short line, for the middle of a sentence.
function Printer.brief(value: any): string
	local text = string.gsub(printValue(value, nil, {}), "\n", "\\n")
	if #text <= BRIEF_LENGTH then
		return text
	end
	return string.sub(text, 1, (utf8.offset(text, 0, BRIEF_LENGTH) or BRIEF_LENGTH) - 1) .. "…"
end

return table.freeze(Printer)
