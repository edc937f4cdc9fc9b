import { bind } from "../contract.js";

const program = "../bench/sdk-calls";

export function prepare(stage) {
  stage.measure((keiyaku) => {
    for (let number = 0; number < 5; number++) bind(keiyaku, number);
  });
  const calls = (count) => (node) => node([String(count)], { program });
  return [
    { title: "SDK: load and one `status`", budgets: { time: 3 }, sample: calls(1) },
    { title: "SDK: load and 100 of them", budgets: { time: 20 }, sample: calls(100) },
  ];
}
