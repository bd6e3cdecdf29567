// The cases are in one test file, so that they share one shop.
import "./aggregates-cases.fixture.js";
import "./parked-cases.fixture.js";
import "./subscriptions-cases.fixture.js";
import "./program-cases.fixture.js";
import "./load-cases.fixture.js";
import "./catalog-cases.fixture.js";
