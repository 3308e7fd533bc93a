--!strict
--- Deep equality, for every dialect.

--- Decides a pair of values, or returns nil to leave them to the usual rules.
export type Tester = (left: any, right: any) -> boolean?

local function compare(left: any, right: any, tester: Tester?, assumed: { [any]: { [any]: boolean } }): boolean
	if tester then
		local verdict = tester(left, right)
		if verdict ~= nil then
			return verdict
		end
	end
	if left == right then
		return true
	end
	if type(left) ~= "table" or type(right) ~= "table" then
		return false
	end

	-- A pair that is met again inside itself is equal if the rest of it is.
	local partners: any = assumed[left] or {}
	if partners[right] then
		return true
	end
	assumed[left], partners[right] = partners, true

	for key, value in next, left do
		local partner = rawget(right, key)
		if partner == nil or not compare(value, partner, tester, assumed) then
			return false
		end
	end
	for key in next, right do
		if rawget(left, key) == nil then
			return false
		end
	end
	return true
end

--- Tables are equal if `==` says so, or if their own keys hold equal values.
local function equals(left: any, right: any, tester: Tester?): boolean
	return compare(left, right, tester, {})
end

return table.freeze({ equals = equals })
