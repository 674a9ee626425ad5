import { expect, test } from "bun:test";
import { createLimiter } from "./limiter.ts";

test("admits in order, and never more than its places", async () => {
  const limiter = createLimiter(2);
  const order = [];
  let running = 0;
  let most = 0;
  await Promise.all(
    [0, 1, 2, 3, 4, 5].map(async (n) => {
      const release = await limiter.acquire();
      order.push(n);
      most = Math.max(most, ++running);
      await Bun.sleep(1);
      running--;
      release();
      release();
    }),
  );
  expect({ order, most }).toEqual({ order: [0, 1, 2, 3, 4, 5], most: 2 });
});

test("a waiter that gives up takes no place, and nobody jumps the queue", async () => {
  const limiter = createLimiter(1);
  const release = limiter.tryAcquire();
  const giveUp = new AbortController();
  const [quitter, next] = [limiter.acquire(giveUp.signal), limiter.acquire()];
  giveUp.abort(new Error("Gave up"));
  await expect(quitter).rejects.toThrow("Gave up");

  release();
  expect(limiter.tryAcquire()).toBeUndefined();
  (await next)();
  await expect(limiter.acquire(giveUp.signal)).rejects.toThrow("Gave up");
  expect(limiter.tryAcquire()).toBeFunction();
});

test.each([0, 1.5, Number.NaN])("refuses %p places", (places) => {
  expect(() => createLimiter(places)).toThrow("1 place or more");
});
