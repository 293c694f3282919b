import js from '@eslint/js';

const MARKUP_SINKS = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'srcdoc'];

export default [js.configs.recommended, {
    rules: {
        'no-undef': 'off', // tsc knows the browser's names.
        'eqeqeq': 'error',
        'no-eval': 'error',
        'no-shadow': 'error',
        'no-var': 'error',
        'prefer-const': 'error',
        'no-restricted-properties': ['error', ...MARKUP_SINKS.map(property => ({
            property, message: 'Names come from the profiled program, and must stay text.',
        }))],
        'no-restricted-syntax': ['error', {
            selector: 'ImportNamespaceSpecifier, ExportDefaultDeclaration',
            message: 'The build joins the modules into one scope: use named exports.',
        }],
    },
    files: ['src/*.js'],
}];
