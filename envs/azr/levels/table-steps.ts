import { stagesFrom } from "./templates.js";

export const TABLE_STEPS = stagesFrom("table", [
  [
    "drop the last item",
    "table",
    "$y = $x.copy()",
    "if len($y) > 1:",
    "    key, n = $y.popitem()",
    "    $y.setdefault(key[:$SMALL] + $MARK, $NUMBER_CHANGE)",
  ],
  [
    "rename keys",
    "table",
    "$y = dict($x)",
    "for key in list($x.keys()):",
    "    n = $y[key]",
    "    if $NUMBER_TEST:",
    "        $y[key[::-1].title()] = $y.pop(key) + $SMALL",
  ],
  [
    "above the least",
    "table",
    "least = min($x.values(), default=0)",
    "$y = {key: n - least + $SMALL for key, n in $x.items() if n > least or len(key) < $SMALL2}",
  ],
  [
    "merge by last letter",
    "table",
    "$y = {}",
    "for key, n in $x.items():",
    "    try:",
    "        $y[key[-1:]] += n",
    "    except KeyError:",
    "        $y.update({key[-1:]: n * $SMALL + len($y)})",
  ],
  [
    "keys by value",
    "words",
    "$y = [key.ljust($SMALL, $MARK) + str($x[key] % $SMALL2) for key in sorted($x, key=$x.get)]",
  ],
  [
    "values and lengths",
    "numbers",
    "$y = [n * $SMALL - len(key) for key, n in $x.items()]",
    "$y.sort(reverse=sum($x.values()) > $BOUND * 3)",
  ],
  [
    "write until large",
    "text",
    "$y = ''",
    "for key, n in $x.items():",
    "    $y += '{}{}'.format(key[:$SMALL], n)",
    "    if len($y) > $BOUND and $NUMBER_TEST:",
    "        break",
  ],
]);

export const SINGLE_NUMBER_STEPS = stagesFrom("number", [
  [
    "write in binary",
    "text",
    "$y = bin(abs($x) + $BOUND)[2:].replace('0', $LETTER).replace('1', $LETTER2.upper()) + str($x)",
  ],
  ["remainders", "numbers", "$y = [$x % n + $x // $BOUND for n in range($SMALL, $SMALL + 5)]"],
]);
