using System;
using System.Linq;

/// <summary>Play the duel in a terminal.</summary>
static class Program
{
    static void Main()
    {
        var duel = new Duel(Environment.TickCount);
        while (!duel.Over)
        {
            Console.Write($"You {duel.HeroHp}, ogre {duel.OgreHp}. {string.Join(", ", duel.Allowed())}? ");
            string move = Console.ReadLine()?.Trim().ToUpperInvariant();
            if (move == null) return;
            if (duel.Allowed().Contains(move)) duel.Play(move);
        }
        Console.WriteLine(duel.HeroHp > 0 ? "You win." : "The ogre wins.");
    }
}
