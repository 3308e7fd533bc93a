export type Item = "sword" | "potion";

/** A bag that holds a limited number of items. */
export class Inventory {
	private readonly items = new Array<Item>();

	constructor(private readonly capacity: number) {}

	add(item: Item) {
		if (this.items.size() >= this.capacity) {
			error("the bag is full");
		}
		this.items.push(item);
	}

	count(item: Item) {
		return this.items.filter((held) => held === item).size();
	}

	/** Resolves once the item has arrived. */
	async deliver(item: Item, seconds: number) {
		await Promise.delay(seconds);
		this.add(item);
	}
}
