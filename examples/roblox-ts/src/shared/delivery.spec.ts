import { expect, it } from "@rbxts/jest-globals";
import { Inventory } from "shared/inventory";

it("holds what was delivered", () => {
	const bag = new Inventory(2);
	return bag.deliver("sword", 1).then(() => expect(bag).toMatchSnapshot());
});

it("rejects a delivery to a full bag", () => {
	return expect(new Inventory(0).deliver("sword", 1)).rejects.toBeDefined();
});
