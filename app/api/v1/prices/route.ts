import { listPrices } from "@/lib/cost/prices/list-prices";
import { removePrice } from "@/lib/cost/prices/remove-price";
import { setPrice } from "@/lib/cost/prices/set-price";
import { route } from "@/lib/http/route";

export const GET = route(listPrices, "List the prices of the models in use");
export const PUT = route(setPrice, "Set a model's price from now on");
export const DELETE = route(removePrice, "Remove the price that was set for a model");
