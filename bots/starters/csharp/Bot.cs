using System;
using System.Linq;

/// <summary>A UNO bot. Edit Choose(), then try it with `arena check .`</summary>
static class Bot
{
    static int wild = 10; // what a wild is worth, where a coloured card is worth 10

    // Return one entry of "legal". Returning it unchanged also calls UNO when that is due.
    // This plays the colour that it holds most of. Cards look like "R7", and a wild's entry names a "color".
    static Json Choose(Json turn)
    {
        var hand = turn["hand"].Items();
        var legal = turn["legal"].Items();
        var best = legal[0]; // the first entry is always safe
        var most = 0;
        foreach (var entry in legal)
        {
            var color = entry[entry["color"].Exists ? "color" : "card"].Text;
            var held = hand.Count(card => color != "" && card.Text[0] == color[0]);
            var worth = held * (entry["color"].Exists ? wild : 10);
            if (worth > most && !entry["bluff"].Exists)
            {
                best = entry;
                most = worth;
            }
        }
        return best;
    }

    static void Main(string[] args)
    {
        // The `parameters` in bot.yaml arrive as arguments, such as --wild=3.
        foreach (var word in args)
        {
            if (word.StartsWith("--wild=")) wild = int.Parse(word.Split('=')[1]);
        }
        Console.Error.WriteLine("started"); // log to stderr: stdout is only for replies
        for (var line = Console.ReadLine(); line != null; line = Console.ReadLine())
        {
            var message = new Json(line);
            var legal = message["legal"];
            if (legal.Exists)
            {
                Console.WriteLine((message["type"].Text == "turn" ? Choose(message) : legal.Items()[0]).Raw);
            }
        }
    }
}
