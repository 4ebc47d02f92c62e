import js from '@eslint/js';
import globals from 'globals';

const gjs = { ARGV: 'readonly', imports: 'readonly', logError: 'readonly', printerr: 'readonly' };

export default [js.configs.recommended, { languageOptions: { globals: { ...globals.browser, ...gjs } } }];
