description: Weighs each choice by tuned features. The one to beat.
