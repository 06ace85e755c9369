const { configs } = require("@eslint/js")

// tsc reports undefined names, and knows those of Node.js.
module.exports = [configs.recommended, { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } }]
