--!strict
--- A first-in, first-out queue.

export type Queue<T> = { first: number, last: number, items: { [number]: T } }

local Queue = {}

function Queue.new<T>(): Queue<T>
	return { first = 1, last = 0, items = {} }
end

function Queue.push<T>(queue: Queue<T>, item: T)
	queue.last += 1
	queue.items[queue.last] = item
end

function Queue.pop<T>(queue: Queue<T>): T
	assert(queue.first <= queue.last, "the queue is empty")
	local item = queue.items[queue.first]
	queue.items[queue.first] = nil
	queue.first += 1
	return item
end

return Queue
