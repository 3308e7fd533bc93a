/// <reference types="@rbxts/testez/globals" />

import { Inventory } from "shared/inventory";

export = () => {
	it("counts each kind of item", () => {
		const bag = new Inventory(3);
		bag.add("potion");
		bag.add("sword");
		bag.add("potion");
		expect(bag.count("potion")).to.equal(2);
	});

	it("refuses an item when it is full", () => {
		const bag = new Inventory(1);
		bag.add("sword");
		expect(() => bag.add("potion")).to.throw("the bag is full");
	});

	it("receives a delivery after a minute", () => {
		const bag = new Inventory(1);
		const delivery = bag.deliver("potion", 60);
		expect(bag.count("potion")).to.equal(0);
		delivery.expect();
		expect(bag.count("potion")).to.equal(1);
	});
};
