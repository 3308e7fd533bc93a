--!strict
--- The counters of the scripts whose coverage is measured, for this server or client.

export type Taken = { file: number, hits: { number } }

local byFile: { [number]: any } = {}

local Counters = {}

--- Every load of a file shares one table.
function Counters.of(file: number, size: number): any
	if not byFile[file] then
		byFile[file] = table.create(size, 0)
		byFile[file].set = rawset
	end
	return byFile[file]
end

--- What has been counted since the last call.
function Counters.take(): { Taken }
	local taken = {}
	for file, counters in byFile do
		local hits, hasRun = table.create(#counters, 0), false
		for position = 1, #counters do
			hasRun = hasRun or counters[position] > 0
			hits[position], counters[position] = counters[position], 0
		end
		if hasRun then
			table.insert(taken, { file = file, hits = hits })
		end
	end
	return taken
end

return table.freeze(Counters)
