%%
%class Words
%unicode
%int
%%
[:jletter:] [:jletterdigit:]* { return 1; }
\p{Nd}+ ("." \p{Nd}*)? { return 2; }
"/*" ~"*/" { return 3; }
[^] {}
