// A game's moves, as the commands number them: what each seat could have chosen, and which choices were mistakes.

class Choices {
  // A choice's `at` is the frame that shows it. Declining to catch has no frame, and shares that of the next event.
  constructor({ choices, marks, names }) {
    const withCardName = (mark) => mark?.replace(/(?<=Better was )[RYGBW][^ ,.]*/, (card) => cardName(card));
    this.all = choices.map(([at, seat, options], index) => {
      const number = index + 1;
      return { number, at, seat, options, mark: withCardName(marks[number]) };
    });
    this.names = names;
    this.visible = this.all;
  }

  // Whether another seat had a choice would tell something of its cards.
  watchAs(viewer) {
    this.visible = this.all.filter((choice) => viewer === null || choice.seat === viewer);
    this.mistakes = this.visible.filter((choice) => choice.mark);
  }

  // The last choice that was made by a frame, if any was.
  latestAt(at) {
    return this.visible.findLast((choice) => choice.at <= at);
  }

  mistakeAt(at) {
    return this.mistakes.find((choice) => choice.at === at);
  }

  // Describes the choice that a frame shows, or says that it shows none.
  show(choice, at) {
    const isShown = choice?.at === at;
    const chip = (option) => (/^[RYGBW]/.test(option) ? suitChip(option[0], cardName(option)) : element("span", "option", option));
    const words = isShown
      ? [`Move ${choice.number}: `, element("bdi", "who", this.names[choice.seat]), " chose from", ...choice.options.split(" ").flatMap((each) => [" ", chip(each)])]
      : ["No choice is shown here."];
    byId("options").replaceChildren(...words);
    byId("mistake").textContent = (isShown && choice.mark) || "";
  }
}
