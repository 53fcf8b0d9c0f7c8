grammar Sums;
program: statement* EOF;
statement: NAME '=' sum ';' # assign | 'if' sum statement ('else' statement)? # choose | '{' statement* '}' # block;
sum: sum ('*' | '/') sum | sum ('+' | '-') sum | '(' sum ')' | NAME '(' (sum (',' sum)*)? ')' | NAME | NUMBER;
NAME: [\p{Alpha}]+;
NUMBER: [0-9]+ ('.' [0-9]*)?;
SPACE: [ \t\n] -> skip;
