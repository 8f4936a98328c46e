export const MATH_SOLVERS = {
  arithmetic: (question) => new Function(`return ${question.slice(8, -1).replace(/\d+/g, "$&n")}`)(),
};
