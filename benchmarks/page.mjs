// Opens the Runs view of a server several times, each with an empty cache, and prints the seconds as JSON.

import { chromium } from "playwright-core";

const [url, rounds] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu"] });
const seconds = [];
try {
  for (let round = 0; round < Number(rounds); round++) {
    const page = await browser.newPage();
    await page.goto(`${url}/#/runs`, { waitUntil: "commit" });
    const drawn = await page.waitForFunction(
      () => document.querySelector(".curves canvas") && performance.now(),
    );
    seconds.push((await drawn.jsonValue()) / 1000);
    await page.close();
  }
} finally {
  await browser.close();
}
console.log(JSON.stringify(seconds));
