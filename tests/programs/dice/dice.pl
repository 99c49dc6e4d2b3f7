# A test bot that plays a random card, in a way that depends on the game's seed and on SALT: `perl dice.pl SALT`.
#
# Tests start it thousands of times, and Perl starts in a fifth of Python's time.

my $salt = 0;
$salt = ($salt * 257 + ord) % 1_000_003 for split //, $ARGV[0];
$| = 1;  # flush each reply

while (my $line = <STDIN>) {
    srand(($1 + 7919 * $salt) % 2**32) if $line =~ /"game_start".*?"seed":(\d+)/;
    my ($legal) = $line =~ /"legal":\[(.*?\})\]/ or next;
    my @entries = $legal =~ /\{.*?\}/g;
    my @plays = grep { /"play"/ } @entries;
    my @choices = @plays ? @plays : @entries;
    print $choices[rand @choices], "\n";
}
