%% Usage: erl -noshell -s spin main
-module(spin).
-export([main/0]).

main() ->
    io:format("~p~n", [churn(200000000, 1) >= 0]),
    halt().

churn(0, X) -> X;
churn(N, X) -> churn(N - 1, (X * 1111 + N) band 16#ffff).
