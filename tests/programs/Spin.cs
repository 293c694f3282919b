using System;
using System.Runtime.CompilerServices;

static class Spin
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Churn(int n, int x)
    {
        for (int i = 0; i < n; i++)
            x = x * 1111 ^ i;
        return x;
    }

    static void Main()
    {
        int x = 1;
        for (int round = 0; round < 10000; round++)
            x = Churn(100000, x);
        Console.WriteLine("done");
    }
}
