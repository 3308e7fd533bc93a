return function()
	local Queue = require(script.Parent)

	beforeEach(function(context)
		context.queue = Queue.new()
	end)

	describe("pop", function()
		it("gives the oldest item", function(context)
			Queue.push(context.queue, "first")
			Queue.push(context.queue, "second")
			expect(Queue.pop(context.queue)).to.equal("first")
		end)

		it("refuses an empty queue", function(context)
			expect(function()
				Queue.pop(context.queue)
			end).to.throw("empty")
		end)
	end)
end
