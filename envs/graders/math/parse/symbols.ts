// The LaTeX commands that an answer may hold. Any other is refused before it is parsed, so no macro ever runs.

/** Each sign, then its other spellings. */
const SIGNS = String.raw`
  * \cdot \times \ast × · ⋅ ∗ ∙
  / \div ÷
  ± \pm
  ∓ \mp
  < \lt
  > \gt
  ≤ \le \leq \leqslant \leqq ⩽ ≦
  ≥ \ge \geq \geqslant \geqq ⩾ ≧
  ≠ \ne \neq
  ≈ \approx
  ∈ \in
  ∪ \cup
  ∩ \cap
  ∖ \setminus \backslash
  ∅ \emptyset \varnothing
  | \mid \vert \lvert \rvert ∣
  ⌊ \lfloor
  ⌋ \rfloor
  ⌈ \lceil
  ⌉ \rceil
  ⟨ \langle
  ⟩ \rangle
  \{ \lbrace
  \} \rbrace
  [ \lbrack
  ] \rbrack
  ' \prime
  % \%
  ∠ \angle
  or \lor \vee ∨
  and \land \wedge ∧`;

const LETTERS = String.raw`
  π \pi
  ∞ \infty
  α \alpha
  β \beta
  γ \gamma
  δ \delta
  ε \epsilon \varepsilon
  ζ \zeta
  η \eta
  θ \theta \vartheta
  κ \kappa
  λ \lambda
  μ \mu
  ν \nu
  ξ \xi
  ρ \rho
  σ \sigma
  τ \tau
  φ \phi \varphi ϕ
  χ \chi
  ψ \psi
  ω \omega
  Γ \Gamma
  Δ \Delta
  Θ \Theta
  Φ \Phi
  Ω \Omega
  l \ell`;

const FUNCTIONS = `
  sin
  cos
  tan tg
  cot ctg
  sec
  csc cosec
  arcsin asin
  arccos acos
  arctan atan arctg
  arccot
  sinh
  cosh
  tanh
  exp
  ln
  log lg
  abs
  floor
  ceil
  min
  max
  gcd
  lcm`;

function bySpelling(table: string): ReadonlyMap<string, string> {
  const rows = table.trim().split("\n");
  return new Map(
    rows.flatMap((row) => {
      const spellings = row.trim().split(" ");
      return spellings.map((spelling) => [spelling, spellings[0] as string] as const);
    }),
  );
}

export const SIGN_OF = bySpelling(SIGNS);
export const LETTER_OF = bySpelling(LETTERS);
export const FUNCTION_OF = bySpelling(FUNCTIONS);

const LAYOUT = new Set("frac binom over choose sqrt mathrm overline bar vec sum prod begin end".split(" "));

export function isKnownCommand(name: string): boolean {
  return LAYOUT.has(name) || FUNCTION_OF.has(name) || SIGN_OF.has(`\\${name}`) || LETTER_OF.has(`\\${name}`);
}
